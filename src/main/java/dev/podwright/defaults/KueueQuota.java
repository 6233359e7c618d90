package dev.podwright.defaults;

import dev.podwright.api.Match;
import dev.podwright.base.text.Problem;
import dev.podwright.k8s.PodField;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Warns of defaults that make a pod ask for more than Kueue has counted. */
final class KueueQuota {
  private static final String API_GROUP = "kueue.x-k8s.io";
  private static final Set<String> BOUNDS = Set.of("requests", "limits");

  private KueueQuota() {}

  /** Kueue gives a Job its pool's node selector only after it has counted the Job. */
  static List<Problem> ofPool(CompiledPodDefaults policy) {
    return selectsByPool(policy)
        ? warn(
            policy,
            "is set by node pool. Kueue counts a job before it chooses the pool, so its quotas miss this. If you use Kueue, set it in a policy without a nodeSelector.")
        : List.of();
  }

  static List<Problem> ofOperators(CompiledPodDefaults policy, Predicate<String> hasApiGroup) {
    List<Problem> warnings =
        selectsByPool(policy)
            ? List.of()
            : warn(
                policy,
                "is counted by Kueue for new Jobs and plain pods, but not for Jobs that are already queued, and not for JobSets and other operators' workloads. Have those state it themselves.");
    return warnings.isEmpty() || hasApiGroup.test(API_GROUP) ? warnings : List.of();
  }

  private static List<Problem> warn(CompiledPodDefaults policy, String message) {
    Optional<PodField> first =
        policy.settings().stream().map(PodSetting::field).filter(KueueQuota::isCounted).findFirst();
    return first.map(field -> new Problem("spec.podConfig." + field, message)).stream().toList();
  }

  /** A limit stands in for a request that is not set, and a RuntimeClass may have an overhead. */
  private static boolean isCounted(PodField field) {
    List<String> names = field.steps().stream().map(PodField.Step::field).toList();
    int resources = names.indexOf("resources");
    return names.equals(List.of("spec", "runtimeClassName"))
        || (resources > 0
            && names.size() > resources + 1
            && BOUNDS.contains(names.get(resources + 1)));
  }

  private static boolean selectsByPool(CompiledPodDefaults policy) {
    return hasNodeSelector(policy.header().selector().match())
        || hasNodeSelector(policy.header().selector().exclude());
  }

  private static boolean hasNodeSelector(@Nullable Match match) {
    return match != null && match.nodeSelector() != null && !match.nodeSelector().isEmpty();
  }
}
