package dev.podwright.k8s.reconcile;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Meta;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads a pod's status. It is for pods that have one regular container. */
public final class PodStatuses {
  private static final Set<String> STARTING_NORMALLY =
      Set.of("", "ContainerCreating", "PodInitializing");

  private static final int MAX_CONTAINERS_KEPT = 5;

  private PodStatuses() {}

  public static boolean hasEnded(JsonNode pod) {
    return Set.of("Succeeded", "Failed").contains(Json.text(pod, "status", "phase"));
  }

  public static JsonNode state(JsonNode pod) {
    return pod.path("status").path("containerStatuses").path(0).path("state");
  }

  /** What keeps it from starting. */
  public static Optional<Cause> whyItWaits(JsonNode pod) {
    JsonNode status = pod.path("status");
    return Stream.concat(
            status
                .path("conditions")
                .valueStream()
                .filter(
                    condition ->
                        Json.text(condition, "type").equals("PodScheduled")
                            && Json.text(condition, "status").equals("False")),
            Stream.of("initContainerStatuses", "containerStatuses")
                .flatMap(field -> status.path(field).valueStream())
                .map(container -> container.path("state").path("waiting")))
        .filter(cause -> !STARTING_NORMALLY.contains(Json.text(cause, "reason")))
        .map(Cause::of)
        .findFirst();
  }

  /** Cuts a pod's status down to what the methods here read. */
  public static void trimStatus(ObjectNode pod) {
    ObjectNode status =
        Edits.objectAt(pod, "status")
            .retain(
                "phase",
                "reason",
                "message",
                "conditions",
                "initContainerStatuses",
                "containerStatuses");
    Edits.listAt(status, "conditions")
        .removeIf(condition -> !Json.text(condition, "type").equals("PodScheduled"));
    for (String field : List.of("initContainerStatuses", "containerStatuses")) {
      List<JsonNode> first = status.path(field).valueStream().limit(MAX_CONTAINERS_KEPT).toList();
      ArrayNode kept = status.putArray(field);
      first.forEach(container -> kept.addObject().set("state", container.path("state")));
    }
  }

  /** Completes a sentence whose subject is the pod. */
  public static String howItEnded(Optional<JsonNode> pod) {
    return pod.filter(found -> !Meta.isBeingDeleted(found))
        .map(
            found -> {
              JsonNode cause =
                  found.path("status").has("reason")
                      ? found.path("status")
                      : state(found).path("terminated");
              return "ended early ("
                  + (Json.text(cause, "reason") + " " + Text.cut(Json.text(cause, "message"), 500))
                      .strip()
                  + ")";
            })
        .orElse("was deleted");
  }
}
