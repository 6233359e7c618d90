package dev.podwright.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BiFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An admission webhook of the test's own, which admits everything. */
final class TestWebhook implements AutoCloseable {
  private final Vertx vertx = Vertx.vertx();
  private final byte[] authority;
  private final String address;

  /** {@code patch} gets the path and the admission request, and returns a JSON patch in YAML. */
  TestWebhook(TestCluster cluster, BiFunction<String, JsonNode, String> patch) throws IOException {
    Path pki = cluster.directory().resolve("pki");
    authority = Files.readAllBytes(pki.resolve("ca.crt"));
    var keys = new PemKeyCertOptions().setCertPath(pki + "/host.crt").setKeyPath(pki + "/host.key");
    int port =
        vertx
            .createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(keys))
            .requestHandler(
                call ->
                    call.body()
                        .onSuccess(
                            body -> {
                              JsonNode request =
                                  Json.MAPPER.readTree(body.getBytes()).get("request");
                              call.response()
                                  .putHeader("Content-Type", "application/json")
                                  .end(answer(request, patch.apply(call.path(), request)));
                            }))
            .listen(0, cluster.hostAddress())
            .await()
            .actualPort();
    address = "https://" + cluster.hostAddress() + ":" + port;
  }

  private static String answer(JsonNode request, String patch) {
    ObjectNode review =
        Yaml.object(
            "{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, response: {allowed: true, patchType: JSONPatch}}");
    review
        .withObject("/response")
        .put("uid", Json.text(request, "uid"))
        .put("patch", Yaml.object("patch: " + patch).get("patch").toString().getBytes(UTF_8));
    return review.toString();
  }

  /** The clientConfig of a webhook that is served at this path. */
  ObjectNode clientConfig(String path) {
    return Json.object().put("url", address + path).put("caBundle", authority);
  }

  /** A configuration that sends it the new pods of one namespace. */
  ObjectNode forNewPods(String name, String namespace) {
    return Yaml.object(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: %s}
        webhooks:
        - name: other.example.com
          admissionReviewVersions: [v1]
          sideEffects: None
          clientConfig: %s
          namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
          rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
        """
            .formatted(name, clientConfig("/"), namespace));
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
