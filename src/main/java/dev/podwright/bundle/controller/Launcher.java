package dev.podwright.bundle.controller;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Permission;
import dev.podwright.reconcile.PodStatuses;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Starts staging pods, or finds out what is in the way. */
final class Launcher {
  /** Staging pods at a time in one namespace. Others queue. */
  static final int MAX_PODS = 10;

  private final Cluster cluster;
  private final StagingSettings settings;
  private final Cache<String, Boolean> refusedLately =
      Caffeine.newBuilder().expireAfterWrite(Duration.ofSeconds(2)).build();

  Launcher(Cluster cluster, StagingSettings settings) {
    this.cluster = cluster;
    this.settings = settings;
  }

  /** Tells the planner how it went. */
  void launch(JsonNode bundle, StagingPlanner planner, StagingPlanner.Action action) {
    String namespace = Meta.namespace(bundle);
    String claimName = Json.text(bundle, "spec", "claimName");
    if (!hasOptedIn(namespace)) {
      planner.obstructed(
          action,
          Phase.Failed,
          "NamespaceNotOptedIn",
          "Podwright may not run staging pods in this namespace. Add it to the chart's staging.namespaces, or as its admin run: kubectl -n "
              + namespace
              + " create rolebinding podwright-stager --clusterrole=podwright-stager --serviceaccount="
              + settings.account());
      return;
    }
    // A claim that is pending is no obstacle: it may be waiting for its first pod.
    Optional<JsonNode> claim =
        Cluster.await(cluster.get(Cluster.path(Resource.CLAIMS, namespace, claimName)));
    if (claim.isEmpty()) {
      planner.obstructed(
          action,
          Phase.Failed,
          "ClaimNotFound",
          "There is no PersistentVolumeClaim "
              + Text.quote(claimName)
              + " in this namespace. Create it; staging then goes on.");
      return;
    }
    var pod =
        new StagingPod(
            settings,
            bundle,
            Cluster.await(
                cluster.list(Cluster.path(Resource.LIMIT_RANGES, namespace), any -> true)),
            neighbour(claim.get()));
    try {
      Cluster.await(
          cluster.create(
              Cluster.path(Resource.PODS, namespace),
              pod.build(
                  planner.nextPodName(),
                  action == StagingPlanner.Action.REMOVE_FILE,
                  planner.claimIsNew())));
    } catch (ApiException e) {
      int status = ApiException.statusOf(e);
      if (!Set.of(400, 403, 409, 422).contains(status)
          || (status == 409 && !e.words().contains("already exists"))) {
        throw e;
      }
      if (status != 409) {
        boolean quota = e.words().contains("quota");
        planner.obstructed(
            action,
            Phase.Failed,
            quota ? "QuotaExceeded" : "PodRefused",
            "The staging pod was refused: "
                + e.words()
                + (quota
                    ? ". Pods that wait for this bundle count against the quota too. Delete them until it is staged, or raise the quota."
                    : ""));
        return;
      }
    }
    planner.started(action);
  }

  private boolean hasOptedIn(String namespace) {
    if (refusedLately.getIfPresent(namespace) != null) {
      return false;
    }
    boolean allowed = new Permission("create", "", "pods", namespace).isHeld(cluster);
    if (!allowed) {
      refusedLately.put(namespace, true);
    }
    return allowed;
  }

  private Optional<JsonNode> neighbour(JsonNode claim) {
    return Json.strings(claim.path("spec").path("accessModes")).contains("ReadWriteMany")
        ? Optional.empty()
        : Cluster.await(
                cluster.list(
                    Cluster.path(Resource.PODS, Meta.namespace(claim)),
                    pod ->
                        !PodStatuses.hasEnded(pod)
                            && !Json.text(pod, "spec", "nodeName").isEmpty()
                            && pod.path("spec")
                                .path("volumes")
                                .valueStream()
                                .anyMatch(
                                    volume ->
                                        Json.text(volume, "persistentVolumeClaim", "claimName")
                                            .equals(Meta.name(claim)))))
            .stream()
            .findFirst();
  }
}
