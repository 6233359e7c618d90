package dev.podwright.workload.operators;

import dev.podwright.base.json.Json;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;

/** Some operators give a template's first container its command. */
public final class OperatorCommand {
  private OperatorCommand() {}

  /**
   * Writes into the container the command that its pods would get, so that it can be wrapped.
   * Returns false when only the operator knows that command.
   */
  public static boolean spellOut(PodTemplate pod, Container container) {
    if (!Json.text(pod.spec().path("containers").path(0), "name").equals(container.name())) {
      return true;
    }
    if (pod.role() == PodTemplate.Role.RAY_NODE) {
      KubeRay.spellOutCommand(pod, container);
    } else if (pod.role() == PodTemplate.Role.MPI_WORKER) {
      MpiOperator.spellOutCommand(pod, container);
    }
    return pod.role() != PodTemplate.Role.RAY_SUBMITTER || !container.command().isEmpty();
  }
}
