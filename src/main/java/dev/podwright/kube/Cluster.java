package dev.podwright.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.auth.ClusterSelection;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.vertx.core.Vertx;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** A connection to the API server. Objects go through it as raw JSON, so no field is lost. */
public final class Cluster implements AutoCloseable {
  /** A server tries again by itself, and must not lose its lease meanwhile. */
  private static final int SERVER_TIMEOUT_SECONDS = 10;

  /** A command has one chance, and each webhook may hold its request for 10 s. */
  private static final int COMMAND_TIMEOUT_SECONDS = 30;

  private static final int LONGEST_SILENCE_SECONDS = 20;
  private static final String JSON = "application/json";

  /** How many objects of a list are in memory at once. */
  static final int PAGE = 250;

  /** Sends one request. {@code type} and {@code body} are empty when it has no body. */
  public interface Transport {
    CompletableFuture<Reply> send(String method, String path, String type, String body);
  }

  /** What the API server answered. */
  @SuppressWarnings("ArrayRecordComponent") // It is read once, and never compared.
  public record Reply(int status, List<String> warnings, byte[] body) {}

  private final @Nullable KubernetesClient client;
  private final Transport transport;

  private Cluster(KubernetesClient client, int timeoutSeconds) {
    this.client = client;
    this.transport =
        (method, path, type, body) -> exchange(method, path, type, body, timeoutSeconds);
  }

  /** A connection that sends its requests through {@code transport}. It cannot watch. */
  public Cluster(Transport transport) {
    this.client = null;
    this.transport = transport;
  }

  /** For a command. It may wait for a credential plugin. */
  public static Cluster connect(Vertx vertx, ClusterSelection selection) {
    return new Cluster(Clients.create(vertx, selection, 0), COMMAND_TIMEOUT_SECONDS);
  }

  /** Without a kubeconfig, finds the cluster as kubectl does, or from within a pod. */
  public static Cluster connect(Vertx vertx, Optional<Path> kubeconfig) {
    return connect(vertx, kubeconfig, Optional.empty());
  }

  /** With {@code context} in place of the kubeconfig's current one. */
  public static Cluster connect(Vertx vertx, Optional<Path> kubeconfig, Optional<String> context) {
    return connect(vertx, new ClusterSelection(kubeconfig, context));
  }

  /**
   * For a server. A dead watch looks like a quiet one, so a watch that stays silent is reopened.
   */
  public static Cluster connectToWatch(Vertx vertx, ClusterSelection selection) {
    return new Cluster(
        Clients.create(vertx, selection, LONGEST_SILENCE_SECONDS), SERVER_TIMEOUT_SECONDS);
  }

  public static Cluster connectToWatch(
      Vertx vertx, Optional<Path> kubeconfig, Optional<String> context) {
    return connectToWatch(vertx, new ClusterSelection(kubeconfig, context));
  }

  /** Joins path segments, escaping each: names may come from a submitter. */
  public static String path(String... segments) {
    return Stream.of(segments)
        .map(segment -> URLEncoder.encode(segment, UTF_8).replaceFirst("^\\.", "%2E"))
        .collect(joining("/"));
  }

  /** A resource, or with {@code rest} one of its objects. An empty namespace is none, or all. */
  public static String path(Resource resource, String namespace, String... rest) {
    List<String> segments =
        new ArrayList<>(
            resource.group().isEmpty() ? List.of("api") : List.of("apis", resource.group()));
    segments.add(resource.version());
    segments.addAll(namespace.isEmpty() ? List.of() : List.of("namespaces", namespace));
    segments.add(resource.plural());
    segments.addAll(List.of(rest));
    return path(segments.toArray(String[]::new));
  }

  /** Waits for a request, and throws its failure as it is. */
  public static <T> T await(CompletableFuture<T> request) {
    try {
      return request.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof ApiException refusal) {
        throw refusal;
      }
      throw new ApiException(
          0,
          e.getCause() instanceof TimeoutException
              ? "the API server did not answer in time. See whether `kubectl version` gets an answer, and try again"
              : "the API server cannot be reached: " + Text.reason(e));
    }
  }

  /** The namespace of the kubeconfig's context, or of the pod that this runs in. */
  public String namespace() {
    return client().getNamespace();
  }

  /** The objects that pass a test, read page by page. A resource that is not served has none. */
  public CompletableFuture<List<JsonNode>> list(String path, Predicate<JsonNode> wanted) {
    return list(path, "", wanted, new ArrayList<>());
  }

  private CompletableFuture<List<JsonNode>> list(
      String path, String token, Predicate<JsonNode> wanted, List<JsonNode> found) {
    return page(path, token)
        .thenCompose(
            page -> {
              page.items().stream().filter(wanted).forEach(found::add);
              return page.isLast()
                  ? completedFuture(found)
                  : list(path, page.next(), wanted, found);
            });
  }

  /**
   * Visits every object of a resource on the calling thread, so {@code visit} may block. Only one
   * page is in memory at a time. Each object has its apiVersion and kind, which lists leave out.
   *
   * @param namespace empty for all
   * @return false when the API server does not serve the resource
   * @throws ApiException when a page cannot be read
   */
  public boolean forEach(Resource resource, String namespace, Consumer<ObjectNode> visit) {
    String token = "";
    do {
      Page page = await(page(path(resource, namespace), token));
      if (!page.isServed()) {
        return false;
      }
      page.items().forEach(item -> visit.accept(((ObjectNode) item).setAll(resource.newObject())));
      token = page.next();
    } while (!token.isEmpty());
    return true;
  }

  /** A part of a list, and the continue token of the next part. */
  private record Page(List<JsonNode> items, String next, boolean isServed) {
    boolean isLast() {
      return next.isEmpty();
    }
  }

  private CompletableFuture<Page> page(String path, String token) {
    return get(path
            + (path.contains("?") ? "&" : "?")
            + "limit="
            + PAGE
            + (token.isEmpty() ? "" : "&continue=" + URLEncoder.encode(token, UTF_8)))
        .thenApply(
            found ->
                found
                    .map(
                        list ->
                            new Page(
                                list.path("items").valueStream().toList(),
                                Json.text(list, "metadata", "continue"),
                                true))
                    .orElse(new Page(List.of(), "", false)));
  }

  /**
   * Deletes the object as it was read, and none that has since taken its name. One that is gone is
   * fine.
   */
  public CompletableFuture<Optional<JsonNode>> delete(
      Resource resource, JsonNode object, String precondition) {
    ObjectNode options = Json.object().put("propagationPolicy", "Background");
    options
        .putObject("preconditions")
        .put(precondition, Json.text(object, "metadata", precondition));
    return orAbsent(
        send(
            "DELETE",
            path(resource, Meta.namespace(object), Meta.name(object)),
            JSON,
            options.toString(),
            warning -> {}));
  }

  /** Empty when there is no such object. */
  public CompletableFuture<Optional<JsonNode>> get(String path) {
    return orAbsent(send("GET", path, "", "", warning -> {}));
  }

  /** For a response that is not JSON. Its status is left to the caller. */
  CompletableFuture<Reply> getRaw(String path) {
    return transport.send("GET", path, "", "");
  }

  private static CompletableFuture<Optional<JsonNode>> orAbsent(
      CompletableFuture<JsonNode> response) {
    return response
        .thenApply(Optional::of)
        .exceptionallyCompose(
            error ->
                ApiException.statusOf(error) == 404
                    ? completedFuture(Optional.empty())
                    : CompletableFuture.failedFuture(error));
  }

  public CompletableFuture<JsonNode> create(String path, JsonNode object) {
    return create(path, object, warning -> {});
  }

  /** {@code warnings} receives the text of each Warning header. */
  public CompletableFuture<JsonNode> create(
      String path, JsonNode object, Consumer<String> warnings) {
    return send("POST", path, JSON, object.toString(), warnings);
  }

  /** An array is a JSON Patch; an object is a merge patch. */
  public CompletableFuture<JsonNode> patch(String path, JsonNode patch) {
    return send(
        "PATCH",
        path,
        patch.isArray() ? "application/json-patch+json" : "application/merge-patch+json",
        patch.toString(),
        warning -> {});
  }

  /** Replaces the status of the object, and of none that has since taken its name. */
  public CompletableFuture<JsonNode> setStatus(
      Resource resource, JsonNode object, JsonNode status) {
    ArrayNode patch = Json.MAPPER.createArrayNode();
    patch.addObject().put("op", "test").put("path", "/metadata/uid").put("value", Meta.uid(object));
    patch.addObject().put("op", "add").put("path", "/status").set("value", status);
    return patch(path(resource, Meta.namespace(object), Meta.name(object), "status"), patch);
  }

  KubernetesClient client() {
    return requireNonNull(client, "this connection makes single requests only");
  }

  String url(String path) {
    String base = client().getMasterUrl().toString();
    return base + (base.endsWith("/") ? "" : "/") + path;
  }

  private CompletableFuture<Reply> exchange(
      String method, String path, String type, String body, int timeoutSeconds) {
    HttpRequest.Builder request =
        client()
            .getHttpClient()
            .newHttpRequestBuilder()
            .uri(url(path))
            .timeout(timeoutSeconds, TimeUnit.SECONDS);
    return client()
        .getHttpClient()
        .sendAsync(
            (body.isEmpty() ? request : request.method(method, type, body)).build(), byte[].class)
        .thenApply(
            response -> new Reply(response.code(), response.headers("Warning"), response.body()));
  }

  private CompletableFuture<JsonNode> send(
      String method, String path, String type, String text, Consumer<String> warnings) {
    return transport
        .send(method, path, type, text)
        .thenApply(
            response -> {
              response
                  .warnings()
                  .forEach(
                      header ->
                          warnings.accept(
                              header
                                  .replaceFirst("^299 \\S+ \"(.*)\"$", "$1")
                                  .replaceAll("\\\\(.)", "$1")));
              JsonNode body;
              try {
                body = Json.MAPPER.readTree(response.body());
              } catch (JacksonException e) {
                throw new ApiException(response.status(), "the API server's answer is not JSON");
              }
              if (response.status() / 100 != 2) {
                throw new ApiException(response.status(), Json.text(body, "message"));
              }
              return body;
            });
  }

  @Override
  public void close() {
    client().close();
  }
}
