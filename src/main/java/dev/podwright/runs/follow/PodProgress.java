package dev.podwright.runs.follow;

import dev.podwright.base.text.Text;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Condition;
import dev.podwright.k8s.ContainerStatus;
import dev.podwright.k8s.PodStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Puts a pod's status into words. */
final class PodProgress {

  private static final int MAX_MESSAGE_BYTES = 1500;

  private PodProgress() {}

  /** Why it has not started, and which of its containers have failed. */
  static List<String> notes(JsonNode pod) {
    List<String> notes = new ArrayList<>();
    List<String> gates = pod.at("/spec/schedulingGates").findValuesAsString("name");
    if (!gates.isEmpty()) {
      notes.add("is gated by " + String.join(", ", gates));
    }
    PodStatus status = PodStatus.of(pod);
    for (Condition condition : status.conditions()) {
      if (condition.reason().equals("Unschedulable")) {
        notes.add("is unschedulable: " + brief(condition.message()));
      } else if (condition.type().equals("DisruptionTarget")) {
        notes.add("is being stopped: " + brief(condition.message()));
      }
    }
    status.cause().ifPresent(cause -> notes.add("has failed " + explained(cause)));
    status.allContainers().forEach(container -> noteOn(container).ifPresent(notes::add));
    return notes;
  }

  private static Optional<String> noteOn(ContainerStatus container) {
    String name = container.name();
    return container
        .latestExit()
        .filter(ContainerStatus.Exit::isFailure)
        .map(
            exit ->
                "has a container, %s, that exited with %s (%s). %s"
                    .formatted(name, exit.code(), exit.reason(), brief(exit.message()))
                    .strip())
        .or(
            () ->
                container
                    .whyItCannotStart()
                    .map(cause -> "cannot start " + name + " " + explained(cause)));
  }

  private static String brief(String message) {
    return Text.cut(message.strip(), MAX_MESSAGE_BYTES);
  }

  private static String explained(Cause cause) {
    return "(" + cause.reason() + "): " + brief(cause.message());
  }

  /** Whether the node has tried, and failed, to get or to verify the source bundle. */
  static boolean lacksItsCode(JsonNode pod) {
    return PodStatus.of(pod)
        .allContainers()
        .filter(container -> Set.of(Injected.FETCH, Injected.CONTAINER).contains(container.name()))
        .flatMap(container -> container.waiting().stream())
        .map(Cause::reason)
        .anyMatch(Set.of("ErrImagePull", "ImagePullBackOff", "CrashLoopBackOff")::contains);
  }
}
