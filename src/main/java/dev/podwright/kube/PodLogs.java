package dev.podwright.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/** Reads the end of a container's log. */
public final class PodLogs {
  private static final String BOUNDS = "&tailLines=100&limitBytes=262144";

  private PodLogs() {}

  /** Empty when the pod or its log is gone. */
  public static String tail(Cluster cluster, JsonNode pod, String container) {
    String path =
        Cluster.path(Resource.PODS, Meta.namespace(pod), Meta.name(pod), "log")
            + "?container="
            + Cluster.path(container)
            + BOUNDS;
    var http = cluster.client().getHttpClient();
    var response =
        Cluster.await(
            http.sendAsync(
                http.newHttpRequestBuilder()
                    .uri(cluster.url(path))
                    .timeout(10, TimeUnit.SECONDS)
                    .build(),
                byte[].class));
    if (response.code() == 400 || response.code() == 404) {
      return "";
    }
    if (!response.isSuccessful()) {
      throw new ApiException(response.code(), "the pod's log cannot be read");
    }
    return new String(response.body(), UTF_8);
  }
}
