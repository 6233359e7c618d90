package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RelayTest extends OnFakeCluster {
  private final BlockingQueue<HttpServerRequest> held = new LinkedBlockingQueue<>();
  private final AtomicInteger closed = new AtomicInteger();

  @BeforeEach
  void startProxy() throws IOException {
    start();
  }

  private void holdWatches() {
    server =
        (request, raw) -> {
          if (request.uri().contains("watch")) {
            raw.connection().closeHandler(gone -> closed.incrementAndGet());
            raw.response().setChunked(true).writeHead();
            held.add(raw);
          } else {
            raw.response().end("{}");
          }
        };
  }

  private void assertNothingStaysOpen() {
    await()
        .untilAsserted(
            () ->
                assertThat(metrics.get("podwright.proxy.open.requests").gauge().value()).isZero());
  }

  @Test
  void otherRequestsPassAsTheyAre() throws IOException {
    for (String line :
        List.of(
            "POST /api/v1/namespaces/ns/configmaps?a=%2f;b",
            "PUT " + PODS + "/p/status", "POST " + PODS + "/p:80/proxy//a%2Fb", "DELETE " + PODS)) {
      assertThat(
              call(
                      line,
                      "3\r\nabc\r\n0\r\n\r\n",
                      "Transfer-Encoding: chunked",
                      "Content-Encoding: gzip")
                  .body())
          .isEqualTo("abc");
      Seen last = seen.get(seen.size() - 1);
      assertThat(last.method() + " " + last.uri()).isEqualTo(line);
      assertThat(last.headers().get("Content-Encoding")).isEqualTo("gzip");
    }
    assertNothingStaysOpen();
  }

  @Test
  void aWatchIsFlushedAtOnceAndClosedWhenItsClientLeaves() throws Exception {
    holdWatches();
    try (Socket client = open("GET " + PODS + "?watch=true", "")) {
      assertThat(readUntil(client, "\r\n\r\n")).startsWith("HTTP/1.1 200");
      held.take().response().write("event");
      assertThat(readUntil(client, "event")).isEqualTo("5\r\nevent");
    }
    await().until(() -> closed.get() == 1);
    assertNothingStaysOpen();
  }

  @Test
  void anAnswerThatBreaksOffDoesNotLookComplete() throws Exception {
    holdWatches();
    try (Socket client = open("GET " + PODS + "?watch=true", "")) {
      readUntil(client, "\r\n\r\n");
      held.take().connection().close();
      assertThat(client.getInputStream().readAllBytes()).isEmpty();
    }
    assertNothingStaysOpen();
  }

  @Test
  void aTunnelEndsWithItsClient() throws IOException {
    server =
        (request, raw) -> {
          raw.response().putHeader("Upgrade", "websocket").putHeader("Connection", "Upgrade");
          raw.toNetSocket()
              .onSuccess(
                  socket ->
                      socket
                          .closeHandler(gone -> closed.incrementAndGet())
                          .handler(socket::write)
                          .write("first"));
        };
    try (Socket client =
        open("GET " + PODS + "/p/exec", "", "Connection: Upgrade", "Upgrade: websocket")) {
      assertThat(readUntil(client, "first")).startsWith("HTTP/1.1 101");
      client.getOutputStream().write("echo".getBytes(UTF_8));
      assertThat(readUntil(client, "echo")).isEqualTo("echo");
    }
    await().until(() -> closed.get() == 1);
    assertNothingStaysOpen();
  }

  @Test
  void anUpgradeThatIsRefusedOpensNoTunnel() throws IOException {
    try (Socket client =
        open("POST " + PODS + "/p/exec", "", "Connection: Upgrade", "Upgrade: SPDY/3.1")) {
      readUntil(client, "{}");
      client
          .getOutputStream()
          .write(
              ("POST " + PODS + " HTTP/1.1\r\nHost: proxy\r\nContent-Length: 0\r\n\r\n")
                  .getBytes(UTF_8));
      assertThat(readUntil(client, "\r\n")).contains("401");
    }
    assertThat(seen)
        .singleElement()
        .satisfies(
            request -> {
              assertThat(request.method()).isEqualTo("POST");
              assertThat(request.headers().names()).doesNotContain(UpgradeByPost.MARK);
            });
    assertNothingStaysOpen();
  }

  @Test
  void aServerThatIsDownIsNamed() throws IOException {
    server = (request, raw) -> raw.connection().close();
    for (Answered answer : List.of(call("GET /version", ""), call("POST " + PODS, POD))) {
      assertThat(answer.status()).isEqualTo(502);
      assertThat(answer.message())
          .startsWith(
              "Podwright's proxy got no answer from the API server at 127.0.0.1:" + serverPort);
    }
  }

  @Test
  void writesBeyondItsMemoryAreToldToComeBack() throws IOException {
    List<Socket> uploads = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      uploads.add(
          open(
              "POST " + PODS,
              " ".repeat(WriteQueue.MAX_BODY_BYTES - 1),
              "Content-Length: " + WriteQueue.MAX_BODY_BYTES));
    }
    await()
        .untilAsserted(
            () ->
                assertThat(call("POST " + PODS, POD + " ".repeat(1 << 20)).head())
                    .contains("429", "Retry-After"));
    assertThat(call("GET /version", "").status()).isEqualTo(200);
    for (Socket upload : uploads) {
      upload.close();
    }
    assertNothingStaysOpen();
    assertThat(call("POST " + PODS, POD).status()).isEqualTo(200);
  }
}
