package dev.podwright.engine;

import dev.podwright.api.Annotations;
import dev.podwright.policy.Applied;
import dev.podwright.policy.PolicyType;
import dev.podwright.workload.PodTemplate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The annotation that says which policies changed a pod. Submitters can write it, so nothing is
 * decided by it.
 */
final class MutatedBy {
  private MutatedBy() {}

  /**
   * A change to an image cannot be seen again once it is made. Its policy stays listed while it
   * applies.
   */
  static void record(PodReview review) {
    PodTemplate pod = review.pod();
    Set<String> names = new TreeSet<>(review.changers());
    review.stored().ifPresent(stored -> names.addAll(listed(stored)));
    Set<String> earlier = new HashSet<>(listed(pod));
    for (Applied<?> policy : review.applied().enforced()) {
      if (policy.policy().header().type().has(PolicyType.Trait.CHANGES_IMAGES)
          && earlier.contains(policy.id())) {
        names.add(policy.id());
      }
    }
    pod.setAnnotation(Annotations.MUTATED_BY, String.join(",", names));
  }

  private static List<String> listed(PodTemplate pod) {
    String names = pod.annotation(Annotations.MUTATED_BY);
    return names.isEmpty() ? List.of() : List.of(names.split(",", -1));
  }
}
