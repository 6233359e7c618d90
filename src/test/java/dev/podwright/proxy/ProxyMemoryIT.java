package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.pem.Pem;
import dev.podwright.cluster.BusyCoreSuite;
import dev.podwright.support.Yaml;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The packaged shared proxy at the chart's heap. Some callers take all that they can, and another
 * is still served. {@code -Dconnections=1500} goes past a caller's share of streams.
 */
@Tag(BusyCoreSuite.TAG)
class ProxyMemoryIT extends OnFakeCluster {
  private static final int CONNECTIONS = Integer.getInteger("connections", 100);
  private static final String BOB = "Authorization: Bearer bob";
  private static final Buffer EVENT = Buffer.buffer("x".repeat(64 << 10));

  private final List<Socket> sockets = new ArrayList<>();
  private Process proxy;

  @BeforeEach
  void startProgram() throws IOException {
    authenticator = CallerAuthenticator.shared();
    server =
        (request, raw) -> {
          seen.clear();
          if (request.headers().get("Authorization").contains("bad")) {
            raw.response().setStatusCode(401).end("{}");
          } else if (request.uri().contains("watch=large")) {
            keepWriting(raw.response().setChunked(true));
          } else if (request.uri().contains("watch")) {
            raw.response().setChunked(true).writeHead();
          } else {
            raw.response()
                .end(
                    request.uri().endsWith("reviews")
                        ? "{\"status\": {\"allowed\": true}}"
                        : request.body());
          }
        };
    Identity serving = Issuer.serving(authority, List.of("127.0.0.1"), Instant.now());
    var builder =
        new ProcessBuilder(
            "./podwright",
            "proxy",
            "--shared",
            "--host=127.0.0.1",
            "--port=0",
            "--health-port=0",
            "--kubeconfig=" + kubeconfig(""),
            "--policies="
                + Files.writeString(folder.resolve("policies.yaml"), Yaml.hook("h", "script: ':'")),
            "--tls-cert=" + Files.writeString(folder.resolve("crt"), Pem.of(serving.chain())),
            "--tls-key=" + Files.writeString(folder.resolve("key"), Pem.of(serving.key())));
    builder.environment().put("JDK_JAVA_OPTIONS", "-Xms32m -Xmx256m -XX:+ExitOnOutOfMemoryError");
    proxy =
        builder.redirectErrorStream(true).redirectOutput(folder.resolve("log").toFile()).start();
    String started =
        await()
            .atMost(Duration.ofMinutes(2))
            .until(this::log, log -> log.contains("health checks") || !proxy.isAlive());
    port = Integer.parseInt(started.replaceAll("(?s).* on port (\\d+), with.*", "$1"));
  }

  private static void keepWriting(HttpServerResponse response) {
    response.exceptionHandler(gone -> {}).write(EVENT).onSuccess(written -> keepWriting(response));
  }

  private String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  @AfterEach
  void stopProgram() throws IOException {
    proxy.destroyForcibly().onExit().join();
    for (Socket socket : sockets) {
      socket.setSoTimeout(1);
      socket.close();
    }
  }

  private Socket hold(String line, String... headers) throws IOException {
    Socket socket = open(line, "", headers);
    sockets.add(socket);
    return socket;
  }

  private void assertStillServes() throws IOException {
    assertThat(proxy.isAlive()).as(log()).isTrue();
    assertThat(call("POST " + PODS, POD, BOB).status()).isEqualTo(200);
    assertThat(call("GET /version", "", BOB).status()).isEqualTo(200);
  }

  @Test
  void itStaysWithinTheChartsLimitAndServesOthers() throws Exception {
    assertStillServes();
    sendLargeWorkloadsAtOnce();

    byte[] head = ("GET /" + "a".repeat(250_000)).getBytes(UTF_8);
    for (int i = 0; i < CONNECTIONS; i++) {
      hold("POST " + PODS, "Authorization: Bearer bad" + i, "Content-Length: 1000");
      Socket socket = connect();
      sockets.add(socket);
      // It may be closed, to make room, while this is still being written.
      var unused = catchThrowable(() -> socket.getOutputStream().write(head));
    }
    assertStillServes();

    int opened = 0;
    for (int i = 0; i < CONNECTIONS; i++) {
      opened +=
          readUntil(hold("GET " + PODS + "?watch=1", "Authorization: Bearer ada"), "\r\n\r\n")
                  .startsWith("HTTP/1.1 200")
              ? 1
              : 0;
    }
    assertThat(opened).isEqualTo(Math.min(CONNECTIONS, ProxyServer.MAX_STREAMS / 2));
    assertThat(readUntil(hold("GET " + PODS + "?watch=1", BOB), "\r\n\r\n"))
        .startsWith("HTTP/1.1 200");

    for (int i = 0; i < 125; i++) {
      hold("GET " + PODS + "?watch=large", "Authorization: Bearer eve" + i % 3);
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(this::log, log -> log.contains("was not being read"));
    sendLargeWorkloadsAtOnce();

    assertThat(log()).doesNotContain("ERROR", "Exception");
    Path status = Path.of("/proc/" + proxy.pid() + "/status");
    if (Files.exists(status)) {
      long peakKibibytes =
          Long.parseLong(Files.readString(status).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
      System.out.println("The proxy's peak memory: " + (peakKibibytes >> 10) + " MiB");
      assertThat(peakKibibytes).isLessThan(512 << 10);
    }
  }

  private void sendLargeWorkloadsAtOnce() throws Exception {
    List<Callable<Integer>> writes = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      String items = i < 2 ? "{},".repeat(1_000_000) : "{\"a\":{}},".repeat(49_000);
      String body = POD.replace("\"containers\"", "\"x\":[" + items + "{}],\"containers\"");
      String token = "Authorization: Bearer user" + i;
      writes.add(() -> call("POST " + PODS, body, token).status());
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    List<Integer> statuses = new ArrayList<>();
    for (var status : threads.invokeAll(writes)) {
      statuses.add(status.get());
    }
    threads.shutdown();
    assertThat(statuses).contains(200).isSubsetOf(200, 413, 429);
    assertStillServes();
  }
}
