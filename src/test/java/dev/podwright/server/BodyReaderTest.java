package dev.podwright.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BodyReaderTest {
  @AutoClose private final Vertx vertx = Vertx.vertx();

  @Test
  void aBodyThatStallsGets408AndThenLosesItsConnection() throws IOException {
    var bodies = new BodyReader(vertx, 100, Duration.ofMillis(100));
    int port =
        vertx
            .createHttpServer()
            .requestHandler(
                request ->
                    bodies
                        .read(request, length -> {})
                        .onFailure(
                            error -> {
                              int code = ((StatusException) error).code();
                              request.response().setStatusCode(code).end();
                              bodies.discard(request);
                            }))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(60_000);
      String start = "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{";
      socket.getOutputStream().write(start.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 408");
    }
  }
}
