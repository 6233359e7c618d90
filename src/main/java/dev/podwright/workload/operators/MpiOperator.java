package dev.podwright.workload.operators;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.List;

/** What the MPI operator does with pod templates. */
public final class MpiOperator {
  private static final List<String> SLEEP = List.of("sleep", "365d");

  private MpiOperator() {}

  /** Whether the container is an MPI worker's, which only waits for its ranks to be started. */
  public static boolean waitsForRanks(PodTemplate pod, Container container) {
    return getsSshd(pod, container)
        || (isOfTrainingOperator(pod) && sleeps(container))
        || container.command().stream().anyMatch(word -> word.endsWith("/sshd"));
  }

  static void spellOutCommand(PodTemplate pod, Container worker) {
    if (getsSshd(pod, worker)) {
      worker.setCommand(List.of("/usr/sbin/sshd", "-De"));
    } else if (isOfTrainingOperator(pod) && worker.command().isEmpty()) {
      worker.setCommand(SLEEP);
      worker.node().remove("args");
    }
  }

  /** Version 1 is the Training Operator's, whose launcher starts ranks by kubectl exec. */
  private static boolean isOfTrainingOperator(PodTemplate pod) {
    return pod.role() == PodTemplate.Role.MPI_WORKER
        ? Json.text(pod.workload(), "apiVersion").equals("kubeflow.org/v1")
        : Owner.of(pod.node())
                .filter(
                    owner ->
                        owner.apiVersion().equals("kubeflow.org/v1")
                            && owner.kind().equals("MPIJob"))
                .isPresent()
            && Meta.label(pod.node(), "training.kubeflow.org/replica-type").equals("worker");
  }

  private static boolean sleeps(Container container) {
    return container.command().isEmpty() || container.command().contains("sleep");
  }

  private static boolean getsSshd(PodTemplate pod, Container container) {
    return pod.role() == PodTemplate.Role.MPI_WORKER
        && !isOfTrainingOperator(pod)
        && container.command().isEmpty()
        && container.node().path("args").isEmpty();
  }
}
