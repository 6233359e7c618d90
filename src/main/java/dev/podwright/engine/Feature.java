package dev.podwright.engine;

import dev.podwright.workload.PodTemplate;

/**
 * One feature's part in the review of one pod template. It treats every policy that {@link
 * PodReview#policies} gives it as enforced; the engine takes care of Warn, Audit and exceptions.
 */
public interface Feature {
  /** Its part in a workload whose containers are left to the pods: only annotations may change. */
  default void annotate() {}

  /** Brings the pod to what the policies now ask for. Doing so twice must change nothing more. */
  default void mutate() {}

  /**
   * Runs in place of {@link #mutate} on an update of a Pod or Job, most of whose fields are
   * immutable. It puts back what the feature added to {@code stored}, so that re-applying the
   * manifest succeeds.
   */
  default void mutateUpdate(PodTemplate stored) {}

  /** Reports what is wrong with the pod as it now is. Changes nothing. */
  default void check() {}

  /** The version of the pod that its policies are matched against. */
  default PodTemplate podToMatch(PodTemplate pod) {
    return pod;
  }
}
