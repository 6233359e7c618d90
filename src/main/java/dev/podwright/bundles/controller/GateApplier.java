package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.reconcile.Attempts;
import dev.podwright.k8s.reconcile.EventRecorder;
import dev.podwright.workload.WorkloadKinds;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Carries out what {@link GatePlanner} decides. */
final class GateApplier {
  private record Key(String namespace, String digestLabel) {}

  private final Cluster cluster;
  private final WorkloadKinds kinds;
  private final EventRecorder events;

  /** For {@link GatePlanner.Observed#seenBefore}. An entry lasts while pods wait. */
  private final Map<Key, Set<BundleRef>> seen = new ConcurrentHashMap<>();

  GateApplier(Cluster cluster, WorkloadKinds kinds, EventRecorder events) {
    this.cluster = cluster;
    this.kinds = kinds;
    this.events = events;
  }

  /**
   * Both lists are of this namespace and this digest. One pod that cannot be patched stops no
   * other.
   */
  void reconcile(
      String namespace, String digestLabel, List<JsonNode> bundles, List<JsonNode> pods) {
    var key = new Key(namespace, digestLabel);
    if (pods.stream().noneMatch(GatePlanner::waits)) {
      seen.remove(key);
      return;
    }
    Set<BundleRef> files = seen.computeIfAbsent(key, unused -> ConcurrentHashMap.newKeySet());
    for (JsonNode bundle : bundles) {
      BundleRef file = BundleRef.of(bundle.path("spec"));
      // One with the generated name came from a workload's record, and may be made from it again.
      if (file.isFetchable() && !Meta.name(bundle).equals(Meta.name(file.toSourceBundle()))) {
        files.add(new BundleRef(file.digest(), file.claimName()));
      }
    }
    var attempts = new Attempts();
    for (GatePlanner.Action action :
        GatePlanner.plan(
            new GatePlanner.Observed(bundles, pods, files, new LiveQueries(namespace)))) {
      attempts.run(() -> apply(namespace, action));
    }
    attempts.finish();
  }

  private void apply(String namespace, GatePlanner.Action action) {
    if (action instanceof GatePlanner.RemoveGate remove) {
      removeGate(remove.pod());
    } else if (action instanceof GatePlanner.WarnPod warn) {
      events.record(Resource.PODS, warn.pod(), warn.event());
    } else if (action instanceof GatePlanner.CreateBundle create) {
      createBundle(Cluster.path(Resource.SOURCE_BUNDLES, namespace), create);
    }
  }

  private final class LiveQueries implements GatePlanner.Queries {
    private final String namespace;

    LiveQueries(String namespace) {
      this.namespace = namespace;
    }

    @Override
    public List<JsonNode> liveBundles(BundleRef file) {
      return Cluster.await(
          cluster.list(
              Cluster.path(Resource.SOURCE_BUNDLES, namespace),
              bundle -> GatePlanner.stages(bundle, file)));
    }

    @Override
    public boolean wasReplaced(JsonNode pod, BundleRef file) {
      String name = WatchedPods.asked(pod);
      return BundleRef.isName(name)
          && Cluster.await(cluster.get(Cluster.path(Resource.SOURCE_BUNDLES, namespace, name)))
              .filter(bundle -> !Json.text(bundle, "spec", "digest").equals(file.digest()))
              .filter(bundle -> created(bundle).isAfter(created(ownerOf(pod).orElse(pod))))
              .isPresent();
    }

    /** The controller may list workloads, but not get them. */
    private Optional<JsonNode> ownerOf(JsonNode pod) {
      return Owner.of(pod)
          .filter(owner -> BundleRef.isName(owner.name()))
          .flatMap(
              owner ->
                  kinds
                      .of(
                          Json.object()
                              .put("apiVersion", owner.apiVersion())
                              .put("kind", owner.kind()))
                      .flatMap(
                          kind ->
                              Cluster.await(
                                      cluster.list(
                                          Cluster.path(kind.resource(), namespace)
                                              + "?fieldSelector=metadata.name%3D"
                                              + owner.name(),
                                          workload -> Meta.uid(workload).equals(owner.uid())))
                                  .stream()
                                  .findFirst()));
    }
  }

  private static Instant created(JsonNode object) {
    return Json.instant(object.at("/metadata/creationTimestamp")).orElse(Instant.EPOCH);
  }

  private void createBundle(String path, GatePlanner.CreateBundle create) {
    try {
      Cluster.await(cluster.create(path, create.bundle().toSourceBundle()));
    } catch (ApiException e) {
      if (!Set.of(400, 422).contains(ApiException.statusOf(e))) {
        throw e;
      }
      // Submitters can write the annotation that the spec came from. This one can never be staged.
      create.waitingPods().forEach(this::removeGate);
    }
  }

  private void removeGate(JsonNode pod) {
    String path = "/spec/schedulingGates/" + GatePlanner.indexOfGate(pod);
    ArrayNode patch = Json.MAPPER.createArrayNode();
    patch.addObject().put("op", "test").put("path", path + "/name").put("value", BundleRef.GATE);
    patch.addObject().put("op", "remove").put("path", path);
    try {
      Cluster.await(
          cluster.patch(Cluster.path(Resource.PODS, Meta.namespace(pod), Meta.name(pod)), patch));
    } catch (ApiException e) {
      // The pod was deleted or changed, and the watch will report that.
      if (!Set.of(404, 422).contains(ApiException.statusOf(e))) {
        throw e;
      }
    }
  }
}
