package dev.podwright.k8s;

import dev.podwright.base.json.Json;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a pod's status says of one container.
 *
 * @param waiting present while it waits to start, or to start again
 * @param ended present when its current run is over
 * @param endedBefore how its previous run ended
 */
public record ContainerStatus(
    String name,
    int restarts,
    Optional<Cause> waiting,
    boolean isRunning,
    Optional<Exit> ended,
    Optional<Exit> endedBefore) {
  private static final Set<String> STARTING = Set.of("", "ContainerCreating", "PodInitializing");

  /**
   * The end of one run of a container. The container may have written the message itself.
   *
   * @param containerId empty when the runtime never created the container
   */
  public record Exit(
      int code, String reason, String message, Optional<Instant> time, String containerId) {
    private static Optional<Exit> in(JsonNode state) {
      return state
          .optional("terminated")
          .map(
              json ->
                  new Exit(
                      json.path("exitCode").intValue(0),
                      Json.text(json, "reason"),
                      Meta.message(json),
                      Json.instant(json.path("finishedAt")),
                      Json.text(json, "containerID")));
    }

    public boolean isFailure() {
      return code != 0;
    }
  }

  static ContainerStatus of(JsonNode json) {
    JsonNode state = json.path("state");
    return new ContainerStatus(
        Json.text(json, "name"),
        json.path("restartCount").intValue(0),
        state.optional("waiting").map(Cause::of),
        state.has("running"),
        Exit.in(state),
        Exit.in(json.path("lastState")));
  }

  /** Empty unless it waits for something other than the ordinary steps of a start. */
  public Optional<Cause> whyItCannotStart() {
    return waiting.filter(cause -> !STARTING.contains(cause.reason()));
  }

  /** The ends that the status still shows, the earlier first. */
  public Stream<Exit> exits() {
    return Stream.concat(endedBefore.stream(), ended.stream());
  }

  /** Empty while it runs, and before its first run. */
  public Optional<Exit> latestExit() {
    return waiting.isPresent() ? endedBefore : ended;
  }

  /** The kubelet also makes up an end for a container that it never started. */
  public boolean hasRunAndEnded() {
    return ended.filter(exit -> !exit.reason().equals("ContainerStatusUnknown")).isPresent();
  }
}
