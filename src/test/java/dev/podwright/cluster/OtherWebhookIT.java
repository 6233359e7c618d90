package dev.podwright.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.kube.Secrets;
import dev.podwright.support.Yaml;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Beside a sidecar injector that is called after Podwright. */
@Isolated
class OtherWebhookIT extends InNamespace {
  @AutoClose private final Vertx vertx = Vertx.vertx();
  private volatile String sidecarImage = "old.test/sidecar:1";

  private String inject(Buffer body) {
    JsonNode request = Json.MAPPER.readTree(body.getBytes()).get("request");
    ArrayNode patch =
        Json.MAPPER
            .createArrayNode()
            .add(
                Yaml.object(
                    "{op: add, path: /spec/containers/-, value: {name: sidecar, command: [x], image: '"
                        + sidecarImage
                        + "'}}"));
    ObjectNode review =
        Yaml.object(
            "{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, response: {allowed: true, patchType: JSONPatch}}");
    review
        .withObject("/response")
        .put("uid", Json.text(request, "uid"))
        .put("patch", patch.toString().getBytes(UTF_8));
    return review.toString();
  }

  @Test
  void itsContainerIsRewrittenHookedAndCheckedAndNothingDoubles() throws IOException {
    cluster.requireTestbed();
    Path pki = cluster.directory().resolve("pki");
    int port =
        vertx
            .createHttpServer(
                new HttpServerOptions()
                    .setSsl(true)
                    .setKeyCertOptions(
                        new PemKeyCertOptions()
                            .setCertPath(pki + "/host.crt")
                            .setKeyPath(pki + "/host.key")))
            .requestHandler(
                request ->
                    request
                        .body()
                        .onSuccess(
                            body ->
                                request
                                    .response()
                                    .putHeader("Content-Type", "application/json")
                                    .end(inject(body))))
            .listen(0, cluster.hostAddress())
            .await()
            .actualPort();
    applyPolicies(mirrorPolicy(), hook("h", "true", ""));
    String configuration =
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: z-%1$s}
        webhooks:
        - name: sidecar.example.com
          admissionReviewVersions: [v1]
          sideEffects: None
          clientConfig: {url: "https://%2$s:%3$d/", caBundle: %4$s}
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
          rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
        """
            .formatted(
                namespace,
                cluster.hostAddress(),
                port,
                Secrets.encode(Files.readString(pki.resolve("ca.crt"))));
    send(configuration, "create").ok();
    try {
      TestCluster.eventually(
          () -> assertThat(dryRun(Yaml.podOf("old.test/x:1")).at("/spec/containers")).hasSize(2));
      JsonNode spec = dryRun(Yaml.podOf("old.test/x:1")).get("spec");
      assertThat(spec.get("containers").findValuesAsString("image"))
          .containsExactly(cluster.registry() + "/x:1", cluster.registry() + "/sidecar:1");
      assertThat(spec.get("containers").findValues("command"))
          .extracting(command -> String.join(" ", Json.strings(command)))
          .containsExactly(
              "/podwright/bin/bash -p /podwright/start.sh main run",
              "/podwright/bin/bash -p /podwright/start.sh sidecar x");
      assertThat(spec.get("initContainers")).hasSize(1);

      sidecarImage = "q.test/sidecar:1";
      assertThat(send(Yaml.podOf("old.test/x:1"), "create").refused())
          .contains("spec.containers[1].image: \"q.test/sidecar:1\"");
    } finally {
      send(configuration, "delete").ok();
    }
  }
}
