package dev.podwright.engine;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Resource;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Where the kubelet would find credentials for a pod's images. */
public record PullAccess(String namespace, String serviceAccount, List<String> secrets) {
  public static final Resource SERVICE_ACCOUNTS =
      new Resource("v1", "ServiceAccount", "serviceaccounts");
  private static final int MAX_SECRETS = 64;

  static PullAccess of(String namespace, PodTemplate pod) {
    List<String> secrets = secretsIn(pod.spec()).stream().limit(MAX_SECRETS).toList();
    return new PullAccess(namespace, pod.serviceAccount(), secrets);
  }

  /** The names of the pull secrets in a pod's spec or in a ServiceAccount. */
  public static List<String> secretsIn(JsonNode holder) {
    return holder
        .path("imagePullSecrets")
        .valueStream()
        .map(secret -> Json.text(secret, "name"))
        .toList();
  }
}
