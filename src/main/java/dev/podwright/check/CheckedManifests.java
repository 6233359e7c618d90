package dev.podwright.check;

import dev.podwright.base.yaml.Document;
import java.util.List;

/**
 * The documents that {@code check} was given, and a result for each workload among them.
 *
 * @param ofUnknownKinds how many other objects have containers
 */
public record CheckedManifests(
    List<Document> documents, List<CheckResult> results, int ofUnknownKinds) {
  public Tally tally() {
    return Tally.of(results.stream().map(CheckResult::summary).toList(), ofUnknownKinds);
  }

  /** How many objects are not workloads. */
  long notReviewed() {
    return documents.stream().mapToLong(document -> document.objects().size()).sum()
        - results.size();
  }
}
