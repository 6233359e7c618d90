package dev.podwright.k8s.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Resource;

/**
 * Reads a part of a container's log. This is one plain GET, since fabric8's log API goes through
 * its typed Pod model, which {@link Clients} keeps from being loaded.
 */
public final class PodLogs {
  private static final String BYTES = "&limitBytes=262144";

  private PodLogs() {}

  /** Empty when the pod or its log is gone. */
  public static String tail(Cluster cluster, ObjectRef pod, String container) {
    return read(cluster, pod, container, "&tailLines=100" + BYTES);
  }

  /** The first 256 KiB that the node still has. */
  public static String head(Cluster cluster, ObjectRef pod, String container) {
    return read(cluster, pod, container, BYTES);
  }

  private static String read(Cluster cluster, ObjectRef pod, String container, String bounds) {
    String path =
        Cluster.path(Resource.PODS, pod.namespace(), pod.name(), "log")
            + "?container="
            + Cluster.path(container)
            + bounds;
    Cluster.Reply response = Cluster.await(cluster.getRaw(path));
    if (response.status() == 400 || response.status() == 404) {
      return "";
    }
    if (response.status() / 100 != 2) {
      throw new ApiException(response.status(), "the pod's log cannot be read");
    }
    return new String(response.body(), UTF_8);
  }
}
