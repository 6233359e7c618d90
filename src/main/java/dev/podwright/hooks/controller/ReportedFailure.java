package dev.podwright.hooks.controller;

import dev.podwright.api.HookFailure;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.hooks.admission.CompiledStartupHook;
import dev.podwright.injection.InitArguments;
import dev.podwright.injection.ScriptName;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.policy.PolicyType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * A container's word that a hook stopped it. The container can write anything into its termination
 * message, so the message only chooses among the hooks that the pod was admitted with, and none of
 * its text is kept.
 *
 * @param attempt tells this run of the container from its others
 */
record ReportedFailure(Hook hook, HookFailure failure, String attempt) {
  /**
   * A hook's object.
   *
   * @param namespace empty for a StartupHook
   */
  record Hook(String namespace, String name) {
    PolicyType<?> type() {
      return namespace.isEmpty() ? CompiledStartupHook.TYPE : CompiledStartupHook.NAMESPACE_TYPE;
    }

    /** Teams choose their hooks' names, so those all have one label. */
    String label() {
      return type().kind() + (namespace.isEmpty() ? "/" + name : "");
    }
  }

  /** A pod's status has each container's current run, and the one before it. */
  static List<ReportedFailure> in(JsonNode pod) {
    List<ReportedFailure> failures = new ArrayList<>();
    InitArguments plan = null;
    for (String list : List.of("initContainerStatuses", "containerStatuses")) {
      for (JsonNode container : pod.path("status").path(list)) {
        for (String state : List.of("lastState", "state")) {
          JsonNode end = container.path(state).path("terminated");
          if (end.path("exitCode").intValue(0) != 0 && end.has("message")) {
            plan = plan == null ? InitArguments.ofPod(pod) : plan;
            of(pod, plan, Json.text(container, "name"), end).ifPresent(failures::add);
          }
        }
      }
    }
    return failures.stream().distinct().toList();
  }

  private static Optional<ReportedFailure> of(
      JsonNode pod, InitArguments plan, String container, JsonNode end) {
    Optional<Instant> time = Statuses.time(Json.text(end, "finishedAt"));
    String message = Json.text(end, "message");
    return plan.scriptsOf(container).stream()
        .filter(script -> script.origin() != ScriptName.Origin.DRAFT && script.isBlamedBy(message))
        .findFirst()
        .filter(script -> time.isPresent())
        .map(
            script ->
                new ReportedFailure(
                    new Hook(
                        script.origin() == ScriptName.Origin.CLUSTER ? "" : Meta.namespace(pod),
                        Text.cut(script.name(), 253)),
                    new HookFailure(
                        time.orElseThrow().toString(),
                        Meta.namespace(pod),
                        Meta.name(pod),
                        container,
                        end.path("exitCode").intValue(0)),
                    Text.cut(Json.text(end, "containerID"), 128)));
  }
}
