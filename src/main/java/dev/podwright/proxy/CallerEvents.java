package dev.podwright.proxy;

import dev.podwright.api.Api;
import dev.podwright.audit.EventSink;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.review.ClusterEvents;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes Events through whichever of their two APIs the caller may use, or not at all. The standard
 * {@code edit} role has only the older one.
 */
record CallerEvents(Cluster cluster) implements EventSink {
  @Override
  public void create(String namespace, JsonNode given) {
    ObjectNode event =
        ((ObjectNode) given).deepCopy().put("reportingController", Api.GROUP + "/proxy");
    if (isForbidden(() -> new ClusterEvents(cluster).create(namespace, event))) {
      event.put("apiVersion", "v1");
      Map.of(
              "regarding",
              "involvedObject",
              "note",
              "message",
              "reportingController",
              "reportingComponent")
          .forEach((now, formerly) -> event.set(formerly, event.remove(now)));
      var unused =
          isForbidden(
              () -> cluster.create(Cluster.path(Resource.CORE_EVENTS, namespace), event).join());
    }
  }

  @Override
  public boolean patch(String namespace, String name, JsonNode patch) {
    var patched = new AtomicBoolean();
    if (isForbidden(() -> patched.set(new ClusterEvents(cluster).patch(namespace, name, patch)))) {
      return cluster
          .patch(Cluster.path(Resource.CORE_EVENTS, namespace, name), patch)
          .handle((event, error) -> error == null)
          .join();
    }
    return patched.get();
  }

  private static boolean isForbidden(Runnable request) {
    try {
      request.run();
      return false;
    } catch (CompletionException e) {
      if (ApiException.statusOf(e) == 403) {
        return true;
      }
      throw e;
    }
  }
}
