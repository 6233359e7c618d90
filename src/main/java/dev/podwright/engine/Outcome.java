package dev.podwright.engine;

import java.util.Collection;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a policy does to a workload, or would under Enforce. Summaries count these apart. */
public enum Outcome {
  DENIED,
  WOULD_DENY,
  NOT_CHECKED,
  WOULD_CHANGE,
  CHANGED;

  private final String word = name().toLowerCase(Locale.ROOT).replace('_', '-');

  /** As records and reports spell it. */
  public String word() {
    return word;
  }

  public static Optional<Outcome> named(String word) {
    return Stream.of(values()).filter(outcome -> outcome.word.equals(word)).findFirst();
  }

  /** All that these findings have. */
  public static Set<Outcome> of(Collection<Finding> findings) {
    Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);
    findings.forEach(finding -> finding.outcome().ifPresent(outcomes::add));
    return outcomes;
  }
}
