package dev.podwright.bundles.controller;

import com.github.benmanes.caffeine.cache.Interner;
import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.k8s.reconcile.PodStatuses;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What the controller keeps of the pods that use or stage a bundle. A cluster may have tens of
 * thousands.
 */
final class WatchedPods {
  /** A longer source is forgotten, so no SourceBundle is made from it. */
  private static final int MAX_SOURCE_CHARS = 4096;

  private static final int MAX_NAME_CHARS = 253;
  private static final String ENDED_AT = "endedAt";

  /** A workload's pods differ in little but their names, so equal parts are held once. */
  private static final Interner<JsonNode> SHARED = Interner.newWeakInterner();

  private WatchedPods() {}

  /** Returns a pod with only what the planners read. It may edit the one that it is given. */
  static ObjectNode trim(ObjectNode pod) {
    boolean staging = ManagedObjects.isStagingPod(pod);
    int gate = GatePlanner.indexOfGate(pod);
    ObjectNode kept = Json.object();
    ObjectNode metadata = kept.putObject("metadata");
    for (String field :
        gate < 0
            ? List.of("name", "namespace", "uid", "deletionTimestamp")
            : List.of("name", "namespace", "uid", "deletionTimestamp", "creationTimestamp")) {
      pod.path("metadata").optional(field).ifPresent(value -> metadata.set(field, value));
    }
    metadata.set(
        "labels",
        SHARED.intern(Json.object().put(BundleRef.LABEL, Meta.label(pod, BundleRef.LABEL))));
    metadata.set("annotations", SHARED.intern(annotations(pod, gate >= 0)));
    if (staging || gate >= 0) {
      Owner.of(pod)
          .filter(owner -> owner.toString().length() < 4 * MAX_NAME_CHARS)
          .ifPresent(
              owner -> {
                ObjectNode reference = Json.MAPPER.valueToTree(owner);
                metadata.set(
                    "ownerReferences",
                    SHARED.intern(
                        Json.MAPPER.createArrayNode().add(reference.put("controller", true))));
              });
    }
    if (gate >= 0) {
      // Of the other gates, only their number matters.
      ObjectNode spec = Json.object();
      ArrayNode gates = spec.putArray("schedulingGates");
      while (gates.size() < gate) {
        gates.addNull();
      }
      gates.addObject().put("name", BundleRef.GATE);
      kept.set("spec", SHARED.intern(spec));
    }
    if (PodStatuses.hasEnded(pod)) {
      lastTimeIn(pod).ifPresent(time -> kept.put(ENDED_AT, time.toString()));
    }
    if (staging) {
      PodStatuses.trimStatus(pod);
    }
    return kept.set("status", staging ? pod.path("status") : SHARED.intern(consumerStatus(pod)));
  }

  /** Of a trimmed pod. Empty while it has not ended. */
  static Optional<Instant> endedAt(JsonNode pod) {
    return Statuses.time(Json.text(pod, ENDED_AT));
  }

  /** The name or digest by which the pod asks for its bundle. */
  static String asked(JsonNode pod) {
    return Meta.annotation(pod, Annotations.SOURCE_BUNDLE).strip();
  }

  /** Groups pods by the bundle that they were admitted with. */
  static Map<Optional<BundleRef>, List<JsonNode>> byBundle(List<JsonNode> pods) {
    Map<Optional<BundleRef>, List<JsonNode>> groups = new LinkedHashMap<>();
    Map<JsonNode, List<JsonNode>> byAnnotations = new HashMap<>();
    for (JsonNode pod : pods) {
      byAnnotations
          .computeIfAbsent(
              pod.path("metadata").path("annotations"),
              unused -> groups.computeIfAbsent(bundleOf(pod), bundle -> new ArrayList<>()))
          .add(pod);
    }
    return groups;
  }

  private static Optional<BundleRef> bundleOf(JsonNode pod) {
    return Optional.ofNullable(
        BundleRef.records(Meta.annotation(pod, Annotations.SOURCE_RECORDS)).get(asked(pod)));
  }

  private static ObjectNode annotations(JsonNode pod, boolean gated) {
    ObjectNode kept = Json.object();
    bundleOf(pod)
        .filter(bundle -> asked(pod).length() <= MAX_NAME_CHARS)
        .map(
            bundle ->
                gated && bundle.source().toString().length() <= MAX_SOURCE_CHARS
                    ? bundle
                    : new BundleRef(bundle.digest(), bundle.claimName()))
        .ifPresent(
            bundle ->
                kept.put(Annotations.SOURCE_BUNDLE, asked(pod))
                    .put(
                        Annotations.SOURCE_RECORDS,
                        BundleRef.annotation(Map.of(asked(pod), bundle))));
    return kept;
  }

  /** The phase, and when Podwright's init container failed. */
  private static ObjectNode consumerStatus(JsonNode pod) {
    ObjectNode status = Json.object().put("phase", Json.text(pod, "status", "phase"));
    JsonNode init =
        Edits.named(pod.path("status").path("initContainerStatuses"), Injected.CONTAINER);
    ObjectNode failed = Json.object();
    for (String field : List.of("state", "lastState")) {
      if (init.path(field).path("terminated") instanceof ObjectNode end
          && end.path("exitCode").intValue(0) != 0) {
        failed.putObject(field).set("terminated", end.retain("exitCode", "finishedAt"));
      }
    }
    if (!failed.isEmpty()) {
      status.putArray("initContainerStatuses").add(failed.put("name", Injected.CONTAINER));
    }
    return status;
  }

  /** A pod that was evicted, or never started, has no container's end to go by. */
  private static Optional<Instant> lastTimeIn(JsonNode pod) {
    return Stream.concat(
            Stream.of(pod.at("/metadata/creationTimestamp")),
            Stream.of("finishedAt", "lastTransitionTime", "startTime")
                .flatMap(field -> pod.path("status").findValues(field).stream()))
        .flatMap(time -> Json.instant(time).stream())
        .max(Comparator.naturalOrder());
  }
}
