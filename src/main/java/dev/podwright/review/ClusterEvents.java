package dev.podwright.review;

import dev.podwright.audit.EventSink;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import java.util.concurrent.CompletionException;
import tools.jackson.databind.JsonNode;

/** Writes Events to the cluster. */
public final class ClusterEvents implements EventSink {
  private final Cluster cluster;

  public ClusterEvents(Cluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void create(String namespace, JsonNode event) {
    cluster.create(Cluster.path(Resource.EVENTS, namespace), event).join();
  }

  @Override
  public boolean patch(String namespace, String name, JsonNode patch) {
    try {
      cluster.patch(Cluster.path(Resource.EVENTS, namespace, name), patch).join();
      return true;
    } catch (CompletionException e) {
      if (ApiException.statusOf(e) == 404) {
        return false;
      }
      throw e;
    }
  }
}
