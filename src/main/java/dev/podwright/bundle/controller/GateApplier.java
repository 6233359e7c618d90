package dev.podwright.bundle.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.reconcile.EventRecorder;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Carries out what {@link GatePlanner} decides. */
record GateApplier(Cluster cluster, EventRecorder events) {
  /** Both lists are of this namespace and of one digest. */
  void reconcile(String namespace, List<JsonNode> bundles, List<JsonNode> pods) {
    String path = Cluster.path(Resource.SOURCE_BUNDLES, namespace);
    var observed =
        new GatePlanner.Observed(
            bundles,
            pods,
            wanted ->
                Cluster.await(cluster.list(path, bundle -> GatePlanner.stages(bundle, wanted))));
    for (GatePlanner.Action action : GatePlanner.plan(observed)) {
      if (action instanceof GatePlanner.RemoveGate remove) {
        removeGate(remove.pod());
      } else if (action instanceof GatePlanner.WarnPod warn) {
        events.record(Resource.PODS, warn.pod(), warn.event());
      } else if (action instanceof GatePlanner.CreateBundle create) {
        createBundle(path, create);
      }
    }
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
