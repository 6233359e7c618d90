package dev.podwright.engine;

import dev.podwright.base.json.Json;
import dev.podwright.workload.PodTemplate;
import java.util.List;

/** Where the kubelet would find credentials for a pod's images. */
public record PullAccess(String namespace, String serviceAccount, List<String> secrets) {
  private static final int MAX_SECRETS = 64;

  static PullAccess of(String namespace, PodTemplate pod) {

    List<String> secrets =
        pod.spec()
            .path("imagePullSecrets")
            .valueStream()
            .map(secret -> Json.text(secret, "name"))
            .limit(MAX_SECRETS)
            .toList();
    return new PullAccess(namespace, pod.serviceAccount(), secrets);
  }
}
