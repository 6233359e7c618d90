package dev.podwright.bundle.controller;

import dev.podwright.api.Annotations;
import dev.podwright.api.PolicyStatus;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An edited copy of a SourceBundle's status. See {@link SourceBundleStatus} for its fields. */
final class Status {
  private static final int MAX_MESSAGE_BYTES = 1500;

  private final JsonNode bundle;
  private final ObjectNode json;
  private final Instant now;

  Status(JsonNode bundle, Instant now) {
    this.bundle = bundle;
    this.json =
        bundle.get("status") instanceof ObjectNode stored ? stored.deepCopy() : Json.object();
    this.now = now.truncatedTo(ChronoUnit.SECONDS);
  }

  ObjectNode json() {
    return json;
  }

  boolean isChanged() {
    return !json.equals(bundle.path("status")) && !json.isEmpty();
  }

  Phase phase() {
    return Phase.of(Json.object().set("status", json));
  }

  String text(String field) {
    return Json.text(json, field);
  }

  int number(String field) {
    return json.path(field).intValue(0);
  }

  Optional<Instant> time(String field) {
    return Json.instant(json.path(field));
  }

  void setTime(String field, Instant time) {
    json.put(field, time.truncatedTo(ChronoUnit.SECONDS).toString());
  }

  void set(Phase phase, String reason, String message) {
    String shown = Text.cut(Text.printable(message), MAX_MESSAGE_BYTES);
    json.put("phase", phase.name())
        .put("reason", reason)
        .put("message", shown)
        .remove("nextAttemptAt");
    if (reason.isEmpty()) {
      json.remove("reason");
    }
    json.set(
        "conditions",
        Json.MAPPER.valueToTree(
            List.of(
                PolicyStatus.Condition.of(
                    bundle.path("status"),
                    "Ready",
                    phase == Phase.Ready,
                    reason.isEmpty() ? phase.name() : reason,
                    shown,
                    now))));
  }

  boolean specIsNew() {
    return Meta.generation(bundle) != json.path("observedGeneration").longValue(0);
  }

  /** Whether the spec, or the request to restage, is newer than this status. */
  boolean isBehind() {
    return specIsNew()
        || !Meta.annotation(bundle, Annotations.RESTAGE).equals(text("observedRestage"));
  }

  void catchUp() {
    json.put("observedRestage", Meta.annotation(bundle, Annotations.RESTAGE)).remove("failures");
    json.set("observedGeneration", bundle.path("metadata").path("generation"));
  }
}
