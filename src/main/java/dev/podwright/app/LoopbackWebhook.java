package dev.podwright.app;

import dev.podwright.audit.Verdict;
import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.catalog.Catalog;
import dev.podwright.policy.Policies;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.ClusterFacts;
import dev.podwright.tls.ServingKeys;
import dev.podwright.webhook.Admission;
import dev.podwright.webhook.WebhookServer;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import io.fabric8.zjsonpatch.JsonPatch;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.net.PemTrustOptions;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A separate webhook on a free loopback port, with a client that calls it as the API server would.
 * It contacts no cluster and no registry.
 */
final class LoopbackWebhook implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  /** The last of the two webhooks' responses, and the workload with its patch. */
  record Result(JsonNode response, ObjectNode object) {}

  private final WebhookServer server;
  private final HttpClient client;
  private final int port;

  LoopbackWebhook(
      Vertx vertx, Policies policies, Consumer<Verdict> recorder, MeterRegistry metrics) {
    var keys = new ServingKeys();
    X509Certificate authority = keys.serveFromNewAuthority(LOOPBACK);
    server =
        new WebhookServer(
            vertx,
            new Admission(
                ReviewSettings.defaults().reviewers().offline(ClusterFacts.NONE),
                Admission.DEFAULT_CONTROLLER_USER,
                () -> Optional.of(policies),
                Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED),
                recorder,
                metrics));
    port = server.listen(LOOPBACK, 0, keys).await();
    client =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setSsl(true)
                .setDefaultHost(LOOPBACK)
                .setDefaultPort(port)
                .setTrustOptions(
                    new PemTrustOptions().addCertValue(Buffer.buffer(Pem.of(List.of(authority))))));
  }

  String url() {
    return "https://" + LOOPBACK + ":" + port;
  }

  Result submit(ObjectNode workload) {
    JsonNode response = post("/mutate", workload);
    ObjectNode mutated =
        response.has("patch")
            ? (ObjectNode)
                JsonPatch.apply(
                    Json.MAPPER.readTree(response.path("patch").binaryValue()), workload)
            : workload;
    return new Result(
        response.path("allowed").booleanValue() ? post("/validate", mutated) : response, mutated);
  }

  private JsonNode post(String route, ObjectNode workload) {
    Buffer body = Buffer.buffer(Json.bytes(creationOf(workload)));
    Buffer answer =
        client
            .request(HttpMethod.POST, route + "?timeout=10s")
            .compose(
                request ->
                    request
                        .putHeader("Content-Type", "application/json")
                        .send(body)
                        .compose(HttpClientResponse::body))
            .await();
    return Json.MAPPER.readTree(answer.getBytes()).path("response");
  }

  private static ObjectNode creationOf(ObjectNode workload) {
    WorkloadKind kind = WorkloadKinds.STANDARD.of(workload).orElseThrow();
    ObjectNode review =
        Json.object().put("apiVersion", "admission.k8s.io/v1").put("kind", "AdmissionReview");
    ObjectNode request =
        review
            .putObject("request")
            .put("uid", UUID.randomUUID().toString())
            .put("operation", "CREATE")
            .put("namespace", "default");
    request
        .putObject("kind")
        .put("group", kind.group())
        .put("version", "v1")
        .put("kind", kind.kind());
    request.putObject("userInfo").put("username", "researcher");
    request.set("object", workload);
    return review;
  }

  @Override
  public void close() {
    client.close().await();
    server.drain().await();
  }
}
