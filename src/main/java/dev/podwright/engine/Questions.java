package dev.podwright.engine;

import java.util.Optional;
import java.util.Set;

/**
 * Answers from the facts so far, and collects the questions of one run of the engine that those
 * leave open.
 */
record Questions(Facts facts, ReviewBudget budget, Set<Question<?>> open) {

  /** An open question reads as not checked. */
  <T> Answer<T> ask(Question<T> question) {
    budget.lookUp(question);
    Optional<Answer<T>> answer = facts.answer(question);
    if (answer.isEmpty()) {
      open.add(question);
    }
    return answer.orElseGet(Answer.NotChecked::new);
  }

  boolean isOpen(Question<?> question) {
    return open.contains(question);
  }
}
