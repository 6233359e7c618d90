package dev.podwright.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/**
 * The controller, with the chart's heap, against a large and untidy cluster that a server on
 * loopback makes up.
 */
@Tag("long")
class ControllerAtScaleIT extends OnMadeUpCluster {
  private static final int PODS = 20_000;
  private static final int BUNDLES = 20;
  private static final String MEGABYTE = "x".repeat(1 << 20);
  private static final String BUSY_PODS = "/api/v1/namespaces/busy/pods";
  private static final String GATED_POD = "/api/v1/namespaces/quiet/pods/gated";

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
    useBundle(pod, file(BUNDLES));
    pod.withObject("/status").put("message", i < 100 ? MEGABYTE : "");
    return pod;
  }

  @Override
  Listing listing(HttpServerRequest request) {
    return lists.getOrDefault(request.path(), EMPTY);
  }

  @Override
  Optional<ObjectNode> object(String path) {
    return Optional.of(path)
        .filter(wanted -> wanted.contains("/sourcebundles/b"))
        .map(wanted -> bundle(Integer.parseInt(wanted.substring(wanted.lastIndexOf('b') + 1))));
  }

  @Override
  Future<?> received(HttpServerRequest request, String body) {
    String path = request.path();
    if (!request.method().equals(HttpMethod.GET)) {
      writes.add(
          path.endsWith("/imagepolicies/p/status")
              ? Yaml.object(body).get("status").toString()
              : path);
      if (path.equals(GATED_POD)) {
        gateRemoved.tryComplete();
      }
    } else if (path.equals("/api/v1/pods") && request.getParam("watch") != null) {
      request.response().setChunked(true);
      podAdded.future().onSuccess(event -> request.response().write(event + "\n"));
    } else if (path.equals(BUSY_PODS)
        && request.getParam("continue") == null
        && searches.incrementAndGet() == 1) {
      // The search of the busy namespace goes on only when the quiet one's pod has been released.
      ObjectNode gated =
          named("quiet", "gated")
              .set("spec", Yaml.object("schedulingGates: [{name: " + BundleRef.GATE + "}]"));
      podAdded.complete(Json.object().put("type", "ADDED").set("object", gated).toString());
      return gateRemoved.future();
    }
    return Future.succeededFuture();
  }

  @Test
  void itFitsItsHeapAndABusyNamespaceHoldsUpNoOther() throws IOException {
    Process controller =
        startController(Path.of("target/podwright.jar"), "--health-port=0", "--collect-after=2s");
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
              "{\"violations\":%1$d,\"wouldDeny\":%1$d,\"wouldChange\":0,\"notChecked\":0}"
                  .formatted(PODS));
    } finally {
      controller.destroyForcibly();
      System.out.println(Files.readString(log()));
    }
  }
}
