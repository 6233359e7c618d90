package dev.podwright.bundles.controller;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Permission;
import dev.podwright.k8s.reconcile.PodStatuses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Creates staging pods, and reads from the cluster what that takes. */
final class StagingPodCreator {
  private final Cluster cluster;
  private final StagingSettings settings;
  private final Cache<String, Boolean> refusedLately =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(2)).build();

  StagingPodCreator(Cluster cluster, StagingSettings settings) {
    this.cluster = cluster;
    this.settings = settings;
  }

  /**
   * Returns the API server's message when it refuses the pod. A pod that already exists is no
   * refusal.
   */
  Optional<String> create(JsonNode bundle, StagingPlan.CreatePod wanted) {
    String namespace = Meta.namespace(bundle);
    var pod =
        new StagingPod(
            settings,
            bundle,
            Cluster.await(
                cluster.list(Cluster.path(Resource.LIMIT_RANGES, namespace), any -> true)),
            claimOf(bundle).flatMap(this::podThatMounts));
    try {
      Cluster.await(
          cluster.create(
              Cluster.path(Resource.PODS, namespace),
              pod.build(
                  wanted.name(), wanted.task() == StagingPlan.Task.REMOVE, wanted.claimIsNew())));
    } catch (ApiException e) {
      if (Set.of(400, 403, 422).contains(ApiException.statusOf(e))) {
        return Optional.of(e.words());
      }
      if (!e.hasReason("AlreadyExists")) {
        throw e;
      }
    }
    return Optional.empty();
  }

  Optional<JsonNode> claimOf(JsonNode bundle) {
    return Cluster.await(
        cluster.get(
            Cluster.path(
                Resource.CLAIMS, Meta.namespace(bundle), Json.text(bundle, "spec", "claimName"))));
  }

  /** A namespace opts in to staging by granting this right. */
  boolean mayCreatePodsIn(String namespace) {
    if (refusedLately.getIfPresent(namespace) != null) {
      return false;
    }
    boolean allowed = new Permission("create", "", "pods", namespace).isHeld(cluster);
    if (!allowed) {
      refusedLately.put(namespace, true);
    }
    return allowed;
  }

  /** Empty for a claim that several nodes can mount. */
  private Optional<JsonNode> podThatMounts(JsonNode claim) {
    if (Json.strings(claim.path("spec").path("accessModes")).contains("ReadWriteMany")) {
      return Optional.empty();
    }
    List<JsonNode> first = new ArrayList<>();
    cluster.forEach(
        Resource.PODS,
        Meta.namespace(claim),
        pod -> {
          if (first.isEmpty() && mounts(pod, claim)) {
            first.add(pod);
          }
        });
    return first.stream().findFirst();
  }

  private static boolean mounts(JsonNode pod, JsonNode claim) {
    return !PodStatuses.hasEnded(pod)
        && !Json.text(pod, "spec", "nodeName").isEmpty()
        && pod.path("spec")
            .path("volumes")
            .valueStream()
            .anyMatch(
                volume ->
                    Json.text(volume, "persistentVolumeClaim", "claimName")
                        .equals(Meta.name(claim)));
  }
}
