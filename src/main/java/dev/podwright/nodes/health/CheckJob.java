package dev.podwright.nodes.health;

import dev.podwright.api.Api;
import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.k8s.reconcile.PodStatuses;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The Job that tests a node, and what came of it. */
final class CheckJob {
  static final Resource JOBS = new Resource("batch/v1", "Job", "jobs");

  /** On a Job and its pod. The value is the Job's name. */
  static final String LABEL = Api.GROUP + "/health-check";

  /** On both: the node's name, which may be too long for a label. */
  static final String NODE = Api.GROUP + "/node";

  enum Outcome {
    PASSED,
    FAILED,
    /** It says nothing about the node, whose GPUs may just be busy. */
    NOT_RUN
  }

  /**
   * @param detail a clause, for an Event
   */
  record Result(Outcome outcome, String detail) {}

  private CheckJob() {}

  static ObjectNode build(
      String name,
      String node,
      JsonNode policy,
      CompiledNodeHealthPolicy.Check check,
      List<String> startupTaints) {
    ObjectNode job = ManagedObjects.object(JOBS, name, HealthPolicy.RESOURCE, policy);
    ObjectNode pod = check.template().deepCopy();
    for (ObjectNode marked : List.of(job, pod)) {
      Meta.setLabel(marked, LABEL, name);
      Meta.setAnnotation(marked, NODE, node);
    }
    ManagedObjects.markPod(pod, "health-check");
    long seconds = check.timeout().toSeconds();
    ObjectNode spec =
        Edits.objectAt(pod, "spec")
            .put("restartPolicy", "Never")
            .put("automountServiceAccountToken", false)
            .put("activeDeadlineSeconds", seconds);
    Edits.listAt(spec, "tolerations")
        .addObject()
        .put("operator", "Exists")
        .put("effect", "NoSchedule");
    startupTaints.forEach(
        key -> Edits.listAt(spec, "tolerations").add(Scheduling.tolerationOf(key)));
    ManagedObjects.sendTo(spec, node);
    spec.path("containers")
        .forEach(
            container ->
                ((ObjectNode) container)
                    .putIfAbsent(
                        "terminationMessagePolicy", spec.stringNode("FallbackToLogsOnError")));
    job.putObject("spec")
        .put("backoffLimit", 0)
        .put("activeDeadlineSeconds", 2 * seconds)
        .set("template", pod);
    return job;
  }

  /** Empty until it has ended. {@code pods} is asked only about one that failed. */
  static Optional<Result> result(JsonNode job, Supplier<List<JsonNode>> pods) {
    if (holds(job, "Complete")) {
      return Optional.of(new Result(Outcome.PASSED, ""));
    }
    if (!holds(job, "Failed")) {
      return Optional.empty();
    }
    Optional<JsonNode> pod =
        pods.get().stream().filter(found -> !Meta.isBeingDeleted(found)).findFirst();
    if (pod.isEmpty()) {
      return Optional.of(
          new Result(
              Outcome.NOT_RUN,
              "its pod was refused, found no room on the node in time, or was deleted. See: kubectl -n "
                  + NodeHealthPolicy.NAMESPACE
                  + " get events"));
    }
    JsonNode status = pod.get().path("status");
    // A timeout is a failure, even if the container exits with 0 when it is told to stop.
    if (Json.text(status, "reason").equals("DeadlineExceeded")
        && status.path("containerStatuses").valueStream().anyMatch(CheckJob::hasRun)) {
      return Optional.of(new Result(Outcome.FAILED, "it timed out"));
    }
    Optional<JsonNode> failed =
        failedContainers(pod.get()).map(container -> container.at("/state/terminated")).findFirst();
    if (failed.isEmpty() || holds(pod.get(), "DisruptionTarget")) {
      return Optional.of(new Result(Outcome.NOT_RUN, "its pod " + PodStatuses.howItEnded(pod)));
    }
    String output = Json.text(failed.get(), "message").strip();
    return Optional.of(
        new Result(
            Outcome.FAILED,
            "it exited with "
                + failed.get().path("exitCode")
                + (output.isEmpty()
                    ? ""
                    : ", saying " + Text.quote(output.substring(output.lastIndexOf('\n') + 1)))));
  }

  /** The statuses of containers that were started, and ended badly. */
  static Stream<JsonNode> failedContainers(JsonNode pod) {
    return Stream.of("/status/initContainerStatuses", "/status/containerStatuses")
        .flatMap(list -> pod.at(list).valueStream())
        .filter(
            container ->
                hasRun(container) && container.at("/state/terminated/exitCode").intValue(0) != 0);
  }

  private static boolean hasRun(JsonNode container) {
    return container.path("state").has("terminated")
        && !Json.text(container, "state", "terminated", "reason").equals("ContainerStatusUnknown");
  }

  private static boolean holds(JsonNode object, String condition) {
    return object
        .at("/status/conditions")
        .valueStream()
        .anyMatch(
            found ->
                Json.text(found, "type").equals(condition)
                    && Json.text(found, "status").equals("True"));
  }
}
