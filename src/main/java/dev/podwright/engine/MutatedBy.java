package dev.podwright.engine;

import dev.podwright.api.Annotations;
import dev.podwright.k8s.Meta;
import dev.podwright.policy.Applied;
import dev.podwright.policy.PolicyType;
import dev.podwright.workload.PodTemplate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import tools.jackson.databind.JsonNode;

/**
 * The annotation that says which policies changed a pod. Submitters can write it, so nothing is
 * decided by it.
 */
public final class MutatedBy {
  private MutatedBy() {}

  /**
   * A change to an image cannot be seen again once it is made. Its policy stays listed while it
   * applies.
   */
  static void record(PodReview review) {
    PodTemplate pod = review.pod();
    Set<String> names = new TreeSet<>(review.changedBy);
    review.stored().ifPresent(stored -> names.addAll(in(stored.node())));
    Set<String> earlier = new HashSet<>(in(pod.node()));
    for (Applied<?> policy : review.applied().enforced()) {
      if (policy.policy().header().type().has(PolicyType.Trait.CHANGES_IMAGES)
          && earlier.contains(policy.id())) {
        names.add(policy.id());
      }
    }
    pod.setAnnotation(Annotations.MUTATED_BY, String.join(",", names));
  }

  /** The policies that a pod or a template lists. */
  public static List<String> in(JsonNode pod) {
    String names = Meta.annotation(pod, Annotations.MUTATED_BY);
    return names.isEmpty() ? List.of() : List.of(names.split(",", -1));
  }
}
