package dev.podwright.bundle.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.SourceBundleStatus.Phase;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.reconcile.Events;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Releases pods whose bundle is staged, and tells the others why they still wait. */
record Gates(Cluster cluster, Events events) {
  private static final String GATES = "schedulingGates";
  private static final int MAX_PODS_TOLD = 20;

  /** Both lists are of one namespace and one digest. */
  void reconcile(List<JsonNode> bundles, List<JsonNode> pods) {
    pods.stream()
        .filter(pod -> gateOf(pod) >= 0 && !Meta.isBeingDeleted(pod))
        .collect(Collectors.groupingBy(Users::bundleOf))
        .forEach(
            (wanted, waiting) -> {
              List<JsonNode> staging =
                  wanted
                      .map(ref -> stagersOf(ref, bundles, Meta.namespace(waiting.get(0))))
                      .orElse(List.of());
              // Where nothing will ever stage it, the init container says so. A gate would say
              // nothing.
              if (staging.isEmpty()
                  || staging.stream().anyMatch(bundle -> Phase.of(bundle) == Phase.Ready)) {
                release(waiting);
              } else if (staging.stream().allMatch(bundle -> Phase.of(bundle) == Phase.Failed)) {
                waiting.stream()
                    .limit(MAX_PODS_TOLD)
                    .forEach(
                        pod ->
                            events.tell(
                                Resource.PODS,
                                pod,
                                Events.Type.Warning,
                                "SourceBundleNotStaged",
                                "The pod waits for SourceBundle "
                                    + Meta.name(staging.get(0))
                                    + ". "
                                    + Json.text(staging.get(0), "status", "message")));
              }
            });
  }

  /** Creates the SourceBundle for one that came with its workload from another cluster. */
  private List<JsonNode> stagersOf(BundleRef wanted, List<JsonNode> known, String namespace) {
    Predicate<JsonNode> stagesIt = bundle -> BundleRef.of(bundle.path("spec")).isSameFile(wanted);
    String path = Cluster.path(Resource.SOURCE_BUNDLES, namespace);
    List<JsonNode> found = known.stream().filter(stagesIt).toList();
    if (found.isEmpty()) {
      // The watch may be behind the webhook's.
      found = Cluster.await(cluster.list(path, stagesIt));
    }
    if (!found.isEmpty() || !wanted.travels()) {
      return found;
    }
    try {
      return List.of(Cluster.await(cluster.create(path, wanted.toSourceBundle())));
    } catch (ApiException e) {
      if (Set.of(400, 422).contains(ApiException.statusOf(e))) {
        return List.of(); // Submitters can write the record, and this one is no valid spec.
      }
      throw e;
    }
  }

  private void release(List<JsonNode> pods) {
    for (JsonNode pod : pods) {
      String path = "/spec/" + GATES + "/" + gateOf(pod);
      ArrayNode patch = Json.MAPPER.createArrayNode();
      patch.addObject().put("op", "test").put("path", path + "/name").put("value", BundleRef.GATE);
      patch.addObject().put("op", "remove").put("path", path);
      try {
        Cluster.await(
            cluster.patch(Cluster.path(Resource.PODS, Meta.namespace(pod), Meta.name(pod)), patch));
      } catch (ApiException e) {
        // The pod has gone or changed, and the watch will say so.
        if (!Set.of(404, 422).contains(ApiException.statusOf(e))) {
          throw e;
        }
      }
    }
  }

  private static int gateOf(JsonNode pod) {
    return Edits.indexOfNamed(pod.path("spec").path(GATES), BundleRef.GATE);
  }
}
