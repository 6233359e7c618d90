package dev.podwright.engine;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Answers from the facts so far, and collects the questions of one run of the engine that those
 * leave open.
 */
final class Questions {
  private final Facts facts;
  private final ReviewBudget budget;
  private final Set<Question<?>> open = new LinkedHashSet<>();

  Questions(Facts facts, ReviewBudget budget) {
    this.facts = facts;
    this.budget = budget;
  }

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

  Set<Question<?>> open() {
    return Collections.unmodifiableSet(open);
  }
}
