package dev.podwright.k8s.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against an API server on loopback, which pages {@link #stored}. */
class WatchTest {
  private final Vertx vertx = Vertx.vertx();
  private final BlockingQueue<ServerWebSocket> sockets = new LinkedBlockingQueue<>();
  private final List<Integer> limits = new CopyOnWriteArrayList<>();
  private volatile List<String> stored = List.of();
  private Cluster cluster;

  @BeforeEach
  void serve(@TempDir Path folder) throws IOException {
    int port =
        vertx
            .createHttpServer()
            .requestHandler(this::answer)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    cluster =
        Cluster.connect(
            vertx,
            Optional.of(
                Files.writeString(
                    folder.resolve("config"),
                    """
        current-context: c
        contexts: [{name: c, context: {cluster: c, user: u}}]
        clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]
        users: [{name: u, user: {}}]
        """
                        .formatted(port))));
  }

  private void answer(HttpServerRequest request) {
    if (request.headers().contains("Upgrade")) {
      request.toWebSocket().onSuccess(sockets::add);
      return;
    }
    int limit = Integer.parseInt(request.getParam("limit"));
    limits.add(limit);
    int from = Integer.parseInt(request.getParam("continue", "0"));
    int to = Math.min(stored.size(), from + limit);
    request
        .response()
        .end(
            "{\"items\": [%s], \"metadata\": {\"resourceVersion\": \"1\", \"continue\": \"%s\"}}"
                .formatted(
                    String.join(",", stored.subList(from, to)),
                    to == stored.size() ? "" : Integer.toString(to)));
  }

  @AfterEach
  void stop() {
    cluster.close();
    vertx.close().await();
  }

  private static String object(String name, String data) {
    return "{\"metadata\": {\"name\": \"%s\", \"resourceVersion\": \"7\", \"managedFields\": []}, \"data\": %s}"
        .formatted(name, data);
  }

  private ServerWebSocket nextSocket() throws InterruptedException {
    ServerWebSocket socket = sockets.poll(1, TimeUnit.MINUTES);
    assertThat(socket).isNotNull();
    return socket;
  }

  private static void send(ServerWebSocket socket, String type, String object) {
    socket.writeTextMessage("{\"type\": \"%s\", \"object\": %s}".formatted(type, object)).await();
  }

  private static void awaitNames(Watch watch, String... names) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(watch.all()).map(Meta::name).containsExactlyInAnyOrder(names));
  }

  private Watch watch() {
    return new Watch(cluster, Resource.PODS, Meta::name);
  }

  @Test
  void aPageThatIsTooLargeIsAskedForAgainWithFewerObjects() {
    List<String> objects =
        new ArrayList<>(
            Collections.nCopies(4, object("large", '"' + "x".repeat(Pages.MAX_BYTES / 3) + '"')));
    objects.add(0, object("huge", '"' + "x".repeat(Pages.MAX_BYTES) + '"'));
    IntStream.range(0, 1000).forEach(i -> objects.add(object("small", "1")));
    stored = objects;
    assertThat(cluster.list("pods", any -> true).join()).hasSize(1005);
    assertThat(limits).startsWith(250, 31, 3, 1).endsWith(250);
  }

  @Test
  void anOddObjectHidesNoOther() {
    stored =
        List.of(
            object("deep", "[".repeat(5000) + "]".repeat(5000)),
            object("long-key", "{\"" + "k".repeat(100_000) + "\": [1.5, true, null]}"),
            object("fails", "1"),
            object("plain", "[1, 1.5, true, null]"));
    Watch watch =
        watch()
            .keeping(
                pod -> {
                  assertThat(pod.path("metadata").has("managedFields")).isFalse();
                  if (Meta.name(pod).equals("fails")) {
                    throw new IllegalStateException();
                  }
                  return pod;
                })
            .start(key -> {});
    awaitNames(watch, "deep", "long-key", "plain");
    assertThat(watch.withKey("plain").get(0).get("data"))
        .isEqualTo(Json.MAPPER.readTree("[1, 1.5, true, null]"));
  }

  @Test
  void itGoesOnWhereItWasAndListsAgainWhenThatIsTooOld() throws InterruptedException {
    stored = List.of(object("a", "1"), object("b", "1"));
    Watch watch = watch().start(key -> {});
    ServerWebSocket first = nextSocket();
    assertThat(first.query()).endsWith("resourceVersion=1");
    send(first, "DELETED", object("a", "1"));
    send(first, "ADDED", object("c", "1"));
    send(first, "BOOKMARK", "{\"metadata\": {\"resourceVersion\": \"9\"}}");
    first.close();
    ServerWebSocket second = nextSocket();
    assertThat(second.query()).endsWith("resourceVersion=9");
    awaitNames(watch, "b", "c");

    stored = List.of(object("c", "1"), object("d", "1"));
    send(second, "ERROR", "{\"code\": 410}");
    awaitNames(watch, "c", "d");
  }

  @Test
  void itKeepsOnlyWhatIsWantedNow() {
    stored = List.of(object("a", "1"), object("b", "1"));
    var wanted = new AtomicReference<>("a");
    Watch watch = watch().only(pod -> Meta.name(pod).equals(wanted.get())).start(key -> {});
    awaitNames(watch, "a");
    wanted.set("b");
    watch.reload();
    awaitNames(watch, "b");
  }
}
