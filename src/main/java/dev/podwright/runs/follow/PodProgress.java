package dev.podwright.runs.follow;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.injection.Injected;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Puts a pod's status into words. */
final class PodProgress {
  private static final Set<String> STARTING = Set.of("", "ContainerCreating", "PodInitializing");
  private static final int MAX_MESSAGE_BYTES = 1500;

  private PodProgress() {}

  /** Why it has not started, and which of its containers have failed. */
  static List<String> notes(JsonNode pod) {
    List<String> notes = new ArrayList<>();
    List<String> gates = pod.at("/spec/schedulingGates").findValuesAsString("name");
    if (!gates.isEmpty()) {
      notes.add("is gated by " + String.join(", ", gates));
    }
    for (JsonNode condition : pod.at("/status/conditions")) {
      if (Json.text(condition, "reason").equals("Unschedulable")) {
        notes.add("is unschedulable: " + message(condition));
      } else if (Json.text(condition, "type").equals("DisruptionTarget")) {
        notes.add("is being stopped: " + message(condition));
      }
    }
    if (pod.path("status").has("reason")) {
      notes.add(
          "has failed ("
              + Json.text(pod, "status", "reason")
              + "): "
              + message(pod.path("status")));
    }
    containers(pod).forEach(container -> noteOn(container).ifPresent(notes::add));
    return notes;
  }

  private static Optional<String> noteOn(JsonNode container) {
    String name = Json.text(container, "name");
    JsonNode waiting = container.at("/state/waiting");
    JsonNode ended =
        container.at(waiting.isObject() ? "/lastState/terminated" : "/state/terminated");
    if (ended.path("exitCode").intValue(0) != 0) {
      return Optional.of(
          ("has a container, "
                  + name
                  + ", that exited with "
                  + ended.get("exitCode")
                  + " ("
                  + Json.text(ended, "reason")
                  + "). "
                  + message(ended))
              .strip());
    }
    return STARTING.contains(Json.text(waiting, "reason"))
        ? Optional.empty()
        : Optional.of(
            "cannot start "
                + name
                + " ("
                + Json.text(waiting, "reason")
                + "): "
                + message(waiting));
  }

  /** Whether the node has tried, and failed, to get or to verify the source bundle. */
  static boolean lacksItsCode(JsonNode pod) {
    return containers(pod)
        .filter(
            container ->
                Set.of(Injected.FETCH, Injected.CONTAINER).contains(Json.text(container, "name")))
        .map(container -> Json.text(container, "state", "waiting", "reason"))
        .anyMatch(Set.of("ErrImagePull", "ImagePullBackOff", "CrashLoopBackOff")::contains);
  }

  private static Stream<JsonNode> containers(JsonNode pod) {
    return Stream.of("initContainerStatuses", "containerStatuses")
        .flatMap(field -> pod.path("status").path(field).valueStream());
  }

  private static String message(JsonNode status) {
    return Text.cut(Json.text(status, "message").strip(), MAX_MESSAGE_BYTES);
  }
}
