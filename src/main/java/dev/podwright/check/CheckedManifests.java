package dev.podwright.check;

import dev.podwright.base.yaml.Document;
import java.util.List;

/** The documents that {@code check} was given, and a result for each workload among them. */
public record CheckedManifests(List<Document> documents, List<CheckResult> results) {
  public long denied() {
    return results.stream().filter(result -> !result.decision().allowed()).count();
  }

  long changed() {
    return results.stream().filter(CheckResult::changed).count();
  }

  /** How many objects are not workloads. */
  long notReviewed() {
    return documents.stream().mapToLong(document -> document.objects().size()).sum()
        - results.size();
  }
}
