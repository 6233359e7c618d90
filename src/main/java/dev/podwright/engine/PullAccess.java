package dev.podwright.engine;

import dev.podwright.base.json.Json;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.stream.Stream;

/** Where the kubelet would find credentials for a pod's images. */
public record PullAccess(String namespace, String serviceAccount, List<String> secrets) {
  static PullAccess of(String namespace, PodTemplate pod) {
    String account =
        Stream.of("serviceAccountName", "serviceAccount")
            .map(field -> Json.text(pod.spec(), field))
            .filter(name -> !name.isEmpty())
            .findFirst()
            .orElse("default");
    List<String> secrets =
        pod.spec()
            .path("imagePullSecrets")
            .valueStream()
            .map(secret -> Json.text(secret, "name"))
            .toList();
    return new PullAccess(namespace, account, secrets);
  }
}
