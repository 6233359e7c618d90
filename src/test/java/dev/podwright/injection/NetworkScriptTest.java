package dev.podwright.injection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.podwright.base.json.Json;
import dev.podwright.support.Reviews;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** The wget and nc of a hook whose image has no tools. */
class NetworkScriptTest extends OnScripts {
  private HttpServer server;

  @BeforeEach
  void serve() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/silent", exchange -> {});
    server.createContext(
        "/echo",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          try (var body = exchange.getResponseBody()) {
            body.write("got ".getBytes(UTF_8));
            exchange.getRequestBody().transferTo(body);
            body.write('\n');
          }
        });
    server.start();
    environment.put("PATH", "/no-tools");
    environment.put("PORT", String.valueOf(server.getAddress().getPort()));
    environment.put("URL", "http://127.0.0.1:" + server.getAddress().getPort());
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private Shell.Result run(String script) {
    ObjectNode pod = Yaml.podOf("x");
    Yaml.container(pod).set("command", Json.array(List.of("/bin/true")));
    return run(
        Reviews.under(Yaml.hook("a", "script: " + Json.MAPPER.writeValueAsString(script))), pod);
  }

  @Test
  void wgetTakesATimeLimitInEverySpelling() {
    Shell.Result result =
        run(
            """
            wget -q -T 30 -O - $URL/echo
            wget -qT30 -O- --post-data -T1 $URL/echo
            wget -qO- http://localhost:$PORT/echo --timeout=30
            wget --timeout 30 -q $URL/echo; cat echo
            wget -qO- $URL/echo
            """);
    assertThat(result.ok()).isEqualTo("got \ngot -T1\ngot \ngot \ngot \n");
    assertThat(result.err()).isEmpty();
  }

  @Test
  void wgetFailsWithAReason() {
    Shell.Result result =
        run(
            """
            wget -qT 0.2 $URL/silent || echo $?
            wget -qT 30 $URL/absent || echo $?
            wget -T soon $URL/echo || echo $?
            """);
    assertThat(result.ok()).isEqualTo("1\n1\n1\n");
    assertThat(result.err().lines())
        .containsExactly(
            "wget: timed out after 0.2s",
            "wget: server returned error: HTTP/1.1 404 Not Found",
            "wget: the time limit 'soon' is not a number of seconds");
  }

  @Test
  void ncProbesAPortAndStillCarriesData() {
    Shell.Result result =
        run(
            """
            nc -z -w 30 127.0.0.1 $PORT
            nc localhost $PORT -zw30
            nc -z 127.0.0.1 $PORT
            printf 'GET /echo HTTP/1.0\\r\\n\\r\\n' | nc -w 30 127.0.0.1 $PORT | tail -n 1
            nc -zu 127.0.0.1 $PORT || echo $?
            """);
    assertThat(result.ok()).isEqualTo("got \n1\n");
    assertThat(result.err())
        .isEqualTo("nc: to probe a TCP port, run: nc -z [-v] [-w SECONDS] HOST PORT\n");
  }

  @Test
  void ncGivesUpOnAPortThatIsClosedOrDoesNotAnswer() throws IOException {
    server.stop(0);
    try (var full = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      environment.put("FULL", String.valueOf(full.getLocalPort()));
      // Once its queue is full, a socket that accepts nothing leaves further callers waiting.
      Shell.Result result =
          run(
              "nc -z -w 30 127.0.0.1 $PORT || echo $?; while nc -zv -w 0.3 127.0.0.1 $FULL; do :; done");
      assertThat(result.ok()).isEqualTo("1\n");
      assertThat(result.err())
          .endsWith("nc: cannot connect to 127.0.0.1 " + full.getLocalPort() + "\n");
    }
  }
}
