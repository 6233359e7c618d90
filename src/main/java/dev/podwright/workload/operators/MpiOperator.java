package dev.podwright.workload.operators;

import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.List;

/** What the MPI operator does with pod templates. */
public final class MpiOperator {
  private MpiOperator() {}

  /** Whether the container is an MPI worker's, which waits for its ranks to be started over ssh. */
  public static boolean runsSshd(PodTemplate pod, Container container) {
    return getsSshd(pod, container)
        || container.command().stream().anyMatch(word -> word.endsWith("/sshd"));
  }

  static void spellOutCommand(PodTemplate pod, Container worker) {
    if (getsSshd(pod, worker)) {
      worker.setCommand(List.of("/usr/sbin/sshd", "-De"));
    }
  }

  private static boolean getsSshd(PodTemplate pod, Container container) {
    return pod.role() == PodTemplate.Role.MPI_WORKER
        && container.command().isEmpty()
        && container.node().path("args").isEmpty();
  }
}
