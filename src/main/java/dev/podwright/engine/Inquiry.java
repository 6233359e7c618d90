package dev.podwright.engine;

import dev.podwright.workload.PodTemplate;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.node.ObjectNode;

/** Collects the findings and the open questions of one run of the engine. */
final class Inquiry {
  private final Facts facts;
  private final Set<Finding> findings = new LinkedHashSet<>();
  private final Set<Question<?>> questions = new LinkedHashSet<>();

  private final Map<String, String> renamed = new HashMap<>();

  private int denials;

  Inquiry(Facts facts) {
    this.facts = facts;
  }

  /** An open question reads as not checked, and is noted for the caller to answer. */
  <T> Answer<T> ask(Question<T> question) {
    return facts
        .answer(question)
        .orElseGet(
            () -> {
              questions.add(question);
              return new Answer.NotChecked<>();
            });
  }

  void report(Finding finding) {
    if (findings.add(finding) && finding.level() == Finding.Level.DENY) {
      denials++;
    }
  }

  /** How many open questions and denials there are. */
  int obstacles() {
    return questions.size() + denials;
  }

  /** Findings about a field, or about a part of it, name another in its place. */
  void rename(String field, String shown) {
    renamed.put(field, shown);
  }

  private Finding renamed(Finding finding) {
    return renamed.entrySet().stream()
        .filter(entry -> (finding.field() + ".").startsWith(entry.getKey() + "."))
        .findFirst()
        .map(
            entry ->
                finding.about(
                    entry.getValue() + finding.field().substring(entry.getKey().length())))
        .orElse(finding);
  }

  void withdrawDenials() {
    findings.removeIf(finding -> finding.level() == Finding.Level.DENY);
    denials = 0;
  }

  boolean denies() {
    return denials > 0;
  }

  Instant now() {
    return facts.now();
  }

  Decision decide(ObjectNode object, List<PodTemplate> nodes, List<PodReview> reviews) {
    List<Finding> found = List.copyOf(findings);
    Set<String> changedBy = new TreeSet<>();
    reviews.forEach(review -> changedBy.addAll(review.changers()));
    return new Decision(
        object,
        renamed.isEmpty() ? found : found.stream().map(this::renamed).distinct().toList(),
        nodes,
        changedBy,
        () ->
            reviews.stream()
                .flatMap(
                    review ->
                        Explanation.of(
                            review,
                            found.stream()
                                .filter(
                                    finding -> finding.field().startsWith(review.pod().prefix()))
                                .toList())
                            .stream())
                .toList(),
        Collections.unmodifiableSet(questions));
  }
}
