package dev.podwright.app;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.StandInApiServer;
import dev.podwright.support.Yaml;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/**
 * A cluster too large to create, which a server on loopback makes up as it is asked. It accepts
 * every write, and stores only the Lease.
 */
abstract class OnMadeUpCluster {
  static final String OWN = "/apis/podwright.dev/v1/";
  static final Listing EMPTY = new Listing(0, i -> "");

  /** The objects of one list. An item's {@code toString} is its JSON. */
  record Listing(int size, IntFunction<?> item) {}

  @TempDir Path folder;
  @AutoClose private final Vertx vertx = Vertx.vertx();
  private volatile String lease = "";

  /** What a list gives. */
  abstract Listing listing(HttpServerRequest request);

  /** Empty when there is no such object. */
  abstract Optional<ObjectNode> object(String path);

  /** Hears of each request but the Lease's. The answer waits for the future. */
  abstract Future<?> received(HttpServerRequest request, String body);

  static ObjectNode named(String namespace, String name) {
    ObjectNode object = Json.object();
    object
        .putObject("metadata")
        .put("namespace", namespace)
        .put("name", name)
        .put("uid", "uid-" + name)
        .put("generation", 1)
        .put("resourceVersion", "1");
    return object;
  }

  static ObjectNode policy(String name, String spec) {
    return named("", name).set("spec", Yaml.object(spec));
  }

  static BundleRef file(int i) {
    return new BundleRef("sha256:" + "%02x".formatted(i).repeat(32), "data");
  }

  static void useBundle(ObjectNode pod, BundleRef bundle) {
    Meta.setLabel(pod, BundleRef.LABEL, bundle.labelValue());
    Meta.setAnnotation(pod, Annotations.SOURCE_BUNDLE, "used");
    Meta.setAnnotation(
        pod, Annotations.SOURCE_RECORDS, BundleRef.annotation(Map.of("used", bundle)));
  }

  /** Starts a server, and the controller of that jar with the chart's heap. */
  Process startController(Path jar, String... flags) throws IOException {
    lease = "";
    Path kubeconfig = StandInApiServer.start(vertx, this::answer, folder);
    var command =
        new ProcessBuilder(
            javaTool("java"),
            "-Xmx256m",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            "-jar",
            jar.toString(),
            "controller",
            "--kubeconfig=" + kubeconfig,
            "--host=127.0.0.1");
    command.command().addAll(List.of(flags));
    return command.redirectErrorStream(true).redirectOutput(log().toFile()).start();
  }

  static String javaTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  Path log() {
    return folder.resolve("log");
  }

  private void answer(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    if (request.headers().contains("Upgrade")) {
      // Release 0.2.0, which the benchmark also measures, watches over WebSockets.
      received(request, "").onSuccess(go -> request.toWebSocket());
    } else if (request.path().contains("/leases")) {
      request
          .body()
          .onSuccess(
              body -> {
                lease = body.length() == 0 ? lease : body.toString();
                response.setStatusCode(lease.isEmpty() ? 404 : 200).end(lease);
              });
    } else {
      request
          .body()
          .map(Object::toString)
          .onSuccess(body -> received(request, body).onSuccess(go -> respond(request, body)));
    }
  }

  private void respond(HttpServerRequest request, String body) {
    HttpServerResponse response = request.response();
    if (!request.method().equals(HttpMethod.GET)) {
      response.end(body);
    } else if (request.getParam("watch") != null) {
      if (!response.headWritten()) {
        response.setChunked(true).writeHead();
      }
    } else if (request.getParam("limit") != null) {
      Listing listing = listing(request);
      int from = Integer.parseInt(request.getParam("continue", "0"));
      int to = Math.min(listing.size(), from + Integer.parseInt(request.getParam("limit")));
      response
          .setChunked(true)
          .write(
              "{\"metadata\": {\"resourceVersion\": \"1\", \"continue\": \"%s\"}, \"items\": ["
                  .formatted(to == listing.size() ? "" : Integer.toString(to)));
      stream(response, listing, from, to);
    } else {
      object(request.path())
          .ifPresentOrElse(
              found -> response.end(found.toString()), () -> response.setStatusCode(404).end("{}"));
    }
  }

  private static void stream(HttpServerResponse response, Listing listing, int at, int to) {
    if (at == to) {
      response.end("]}");
    } else {
      response
          .write(listing.item().apply(at) + (at + 1 < to ? "," : ""))
          .onSuccess(
              sent ->
                  Vertx.currentContext()
                      .runOnContext(next -> stream(response, listing, at + 1, to)));
    }
  }
}
