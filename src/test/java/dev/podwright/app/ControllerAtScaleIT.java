package dev.podwright.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/**
 * The controller, with the chart's heap, against a large and untidy cluster that a server on
 * loopback makes up.
 */
@Tag("long")
class ControllerAtScaleIT {
  private static final int PODS = 20_000;
  private static final int BUNDLES = 20;
  private static final String MEGABYTE = "x".repeat(1 << 20);
  private static final String OWN = "/apis/podwright.dev/v1/";
  private static final String BUSY_PODS = "/api/v1/namespaces/busy/pods";
  private static final String GATED_POD = "/api/v1/namespaces/quiet/pods/gated";

  private record Listing(int size, IntFunction<ObjectNode> item) {}

  private final ObjectNode podTemplate =
      Yaml.object(
          "{spec: {containers: [{name: c, image: other.test/a}]}, status: {phase: Running}}");
  private final Map<String, Listing> lists =
      Map.of(
          "/api/v1/nodes",
          new Listing(1000, ControllerAtScaleIT::node),
          "/api/v1/namespaces",
          new Listing(1, i -> named("", "busy")),
          "/api/v1/namespaces/default/events",
          new Listing(250, ControllerAtScaleIT::event),
          "/api/v1/pods",
          new Listing(PODS, this::pod),
          BUSY_PODS,
          new Listing(PODS, this::pod),
          "/apis/openreports.io/v1alpha1/reports",
          new Listing(
              PODS, i -> named("busy", "r" + i).put("results", MEGABYTE.substring(0, 10_000))),
          OWN + "sourcebundles",
          new Listing(BUNDLES, ControllerAtScaleIT::bundle),
          OWN + "imagepolicies",
          new Listing(1, i -> policy("p", "{allow: [registry.test]}")),
          OWN + "nodehealthpolicies",
          new Listing(1, i -> policy("health", "{problemDetector: {eventReasons: [XidError]}}")));

  private final Set<String> writes = ConcurrentHashMap.newKeySet();
  private final AtomicInteger searches = new AtomicInteger();
  private final Promise<Void> gateRemoved = Promise.promise();
  private final Promise<String> podAdded = Promise.promise();
  private String lease = "";

  private static ObjectNode named(String namespace, String name) {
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

  private static ObjectNode policy(String name, String spec) {
    return named("", name).set("spec", Yaml.object(spec));
  }

  private static ObjectNode node(int i) {
    ObjectNode node = named("", "n" + i);
    Meta.setAnnotation(node, "podwright.dev/health", MEGABYTE.substring(0, 250_000));
    return node;
  }

  /** The policy names only the last. */
  private static ObjectNode event(int i) {
    ObjectNode event =
        named("default", "e" + i)
            .put("reason", i == 249 ? "XidError" : "Other")
            .put("message", MEGABYTE);
    event.putObject("involvedObject").put("name", "n7");
    return event;
  }

  private static BundleRef file(int i) {
    return new BundleRef("sha256:" + "%02x".formatted(i).repeat(32), "data");
  }

  private static ObjectNode bundle(int i) {
    return named("busy", "b" + i)
        .set("spec", file(i).toJson())
        .set("status", Yaml.object("{phase: Ready, observedGeneration: 1}"));
  }

  /**
   * Each uses a bundle that is not among those to collect. The first hundred are a megabyte each.
   */
  private ObjectNode pod(int i) {
    ObjectNode pod = named("busy", "p" + i).setAll(podTemplate.deepCopy());
    Meta.setLabel(pod, BundleRef.LABEL, file(BUNDLES).labelValue());
    Meta.setAnnotation(pod, Annotations.SOURCE_BUNDLE, "used");
    Meta.setAnnotation(
        pod, Annotations.SOURCE_RECORDS, BundleRef.annotation(Map.of("used", file(BUNDLES))));
    pod.withObject("/status").put("message", i < 100 ? MEGABYTE : "");
    return pod;
  }

  private void answer(HttpServerRequest request) {
    String path = request.path();
    HttpServerResponse response = request.response();
    if (request.getParam("watch") != null) {
      response.setChunked(true).writeHead();
      if (path.equals("/api/v1/pods")) {
        podAdded.future().onSuccess(event -> response.write(event + "\n"));
      }
    } else if (!request.method().equals(HttpMethod.GET)) {
      request.body().onSuccess(body -> write(path, body.toString(), response));
    } else if (path.contains("/leases/")) {
      response.setStatusCode(lease.isEmpty() ? 404 : 200).end(lease);
    } else if (path.equals(BUSY_PODS)
        && request.getParam("continue") == null
        && searches.incrementAndGet() == 1) {
      // The search of the busy namespace goes on only when the quiet one's pod has been released.
      ObjectNode gated =
          named("quiet", "gated")
              .set("spec", Yaml.object("schedulingGates: [{name: " + BundleRef.GATE + "}]"));
      podAdded.complete(Json.object().put("type", "ADDED").set("object", gated).toString());
      gateRemoved.future().onSuccess(done -> list(request));
    } else if (request.getParam("limit") != null) {
      list(request);
    } else if (path.contains("/sourcebundles/b")) {
      response.end(bundle(Integer.parseInt(path.substring(path.lastIndexOf('b') + 1))).toString());
    } else {
      response.setStatusCode(404).end("{}");
    }
  }

  private void write(String path, String body, HttpServerResponse response) {
    if (path.contains("/leases")) {
      lease = body;
    } else if (path.equals(GATED_POD)) {
      gateRemoved.tryComplete();
    }
    writes.add(path.endsWith("/imagepolicies/p/status") ? body : path);
    response.end(body);
  }

  private void list(HttpServerRequest request) {
    Listing listing = lists.getOrDefault(request.path(), new Listing(0, i -> Json.object()));
    int from = Integer.parseInt(request.getParam("continue", "0"));
    int to = Math.min(listing.size(), from + Integer.parseInt(request.getParam("limit")));
    request
        .response()
        .setChunked(true)
        .write(
            "{\"metadata\": {\"resourceVersion\": \"1\", \"continue\": \"%s\"}, \"items\": ["
                .formatted(to == listing.size() ? "" : Integer.toString(to)));
    stream(request.response(), listing, from, to);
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

  @Test
  void itFitsItsHeapAndABusyNamespaceHoldsUpNoOther(@TempDir Path folder) throws IOException {
    Vertx vertx = Vertx.vertx();
    int port =
        vertx
            .createHttpServer()
            .requestHandler(this::answer)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    Path kubeconfig =
        Files.writeString(
            folder.resolve("config"),
            "{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}], users: [{name: u, user: {}}], clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]}"
                .formatted(port));
    Path log = folder.resolve("log");
    Process controller =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+ExitOnOutOfMemoryError",
                "-Xlog:gc",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.podwright.cli.Main",
                "controller",
                "--kubeconfig=" + kubeconfig,
                "--host=127.0.0.1",
                "--health-port=0",
                "--collect-after=2s")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await()
          .atMost(Duration.ofMinutes(10))
          .failFast(() -> !controller.isAlive())
          .until(
              () ->
                  writes.stream().filter(path -> path.contains("/sourcebundles/")).count()
                      == BUNDLES);
      assertThat(searches.get()).isLessThan(BUNDLES / 4);
      await()
          .atMost(Duration.ofMinutes(10))
          .failFast(() -> !controller.isAlive())
          .until(() -> writes.contains("/apis/openreports.io/v1alpha1/namespaces/busy/reports"));
      assertThat(writes)
          .contains(
              GATED_POD,
              "{\"status\":{\"violations\":%1$d,\"wouldDeny\":%1$d,\"wouldChange\":0,\"notChecked\":0}}"
                  .formatted(PODS));
    } finally {
      controller.destroyForcibly();
      vertx.close().await();
      System.out.println(Files.readString(log));
    }
  }
}
