package dev.podwright.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Calls a webhook on loopback as an API server does. */
public final class WebhookClient {
  private final HttpClient http;
  private final int port;

  public WebhookClient(int port, X509Certificate authority) {
    this(port, trusting(authority));
  }

  private WebhookClient(int port, SSLContext tls) {
    this.http =
        HttpClient.newBuilder().sslContext(tls).version(HttpClient.Version.HTTP_1_1).build();
    this.port = port;
  }

  /** For calls that the server may hang up on. */
  public WebhookClient withOwnConnections() {
    return new WebhookClient(port, http.sslContext());
  }

  public static SSLContext trusting(X509Certificate authority) {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      store.setCertificateEntry("ca", authority);
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /** An AdmissionReview for the creation of {@code object} in namespace research. */
  public static ObjectNode review(ObjectNode object) {
    String[] groupVersion = ("/" + Json.text(object, "apiVersion")).split("/", -1);
    ObjectNode review =
        Yaml.object(
            "apiVersion: admission.k8s.io/v1\nkind: AdmissionReview\nrequest: {uid: u-1, operation: CREATE, namespace: research, userInfo: {username: alice}}");
    review
        .withObject("/request/kind")
        .put("group", groupVersion[groupVersion.length - 2])
        .put("version", "v1")
        .put("kind", Json.text(object, "kind"));
    review.withObject("/request").set("object", object);
    return review;
  }

  public CompletableFuture<HttpResponse<String>> send(
      String method, String path, HttpRequest.BodyPublisher body) {
    return http.sendAsync(
        HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + port + path))
            .method(method, body)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  public CompletableFuture<HttpResponse<String>> post(String path, String body) {
    return send("POST", path, HttpRequest.BodyPublishers.ofString(body));
  }

  /** The review's response. */
  public JsonNode ask(String path, JsonNode review) {
    HttpResponse<String> answer = post(path, review.toString()).join();
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return Json.MAPPER.readTree(answer.body()).get("response");
  }

  /** A connection for a test that writes the request itself. */
  public Socket connect() throws IOException {
    return http.sslContext().getSocketFactory().createSocket("127.0.0.1", port);
  }

  public int port() {
    return port;
  }
}
