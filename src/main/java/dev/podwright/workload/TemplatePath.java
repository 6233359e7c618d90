package dev.podwright.workload;

import java.util.Collections;
import java.util.List;

/**
 * Where a kind of workload keeps pod templates, and what its operator makes of them.
 *
 * @param pattern fields with dots between. {@code []} stands for each item of a list, and {@code *}
 *     for each value of a map
 * @param roleKey when it is not empty, only the template under this key of the map has the role
 */
public record TemplatePath(String pattern, PodTemplate.Role role, String roleKey) {
  public static TemplatePath of(String pattern) {
    return of(pattern, PodTemplate.Role.ORDINARY);
  }

  public static TemplatePath of(String pattern, PodTemplate.Role role) {
    return new TemplatePath(pattern, role, "");
  }

  /** The MPI operator keeps its launcher and its workers in one map. */
  public static TemplatePath ofMpiReplicas(String pattern) {
    return new TemplatePath(pattern, PodTemplate.Role.MPI_WORKER, "Worker");
  }

  /**
   * A path that a platform team declares. Where its kind embeds KubeRay's or the MPI operator's
   * fields, the templates have the same roles.
   */
  public static TemplatePath declared(String pattern) {
    List<String> steps = of(pattern).steps();
    if (steps.contains("headGroupSpec") || steps.contains("workerGroupSpecs[]")) {
      return of(pattern, PodTemplate.Role.RAY_NODE);
    }
    if (steps.get(steps.size() - 1).equals("submitterPodTemplate")) {
      return of(pattern, PodTemplate.Role.RAY_SUBMITTER);
    }
    if (Collections.indexOfSubList(steps, List.of("mpiReplicaSpecs", "Worker")) >= 0) {
      return of(pattern, PodTemplate.Role.MPI_WORKER);
    }
    return Collections.indexOfSubList(steps, List.of("mpiReplicaSpecs", "*")) >= 0
        ? ofMpiReplicas(pattern)
        : of(pattern);
  }

  List<String> steps() {
    return List.of(pattern.split("\\.", -1));
  }

  PodTemplate.Role roleUnder(String key) {
    return roleKey.isEmpty() || roleKey.equals(key) ? role : PodTemplate.Role.ORDINARY;
  }
}
