package dev.podwright.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The webhook, the proxy or the controller, running on loopback. */
final class Server implements AutoCloseable {
  private static final Pattern HEALTH_PORT = Pattern.compile("health checks on port (\\d+)\\s");
  private static final Pattern FIRST_PORT = Pattern.compile("on port (\\d+), with");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process process;
  private final Path log;

  Server(ProcessBuilder command, Path log) throws IOException {
    command.command().addAll(List.of("--host=127.0.0.1", "--health-port=0"));
    this.log = log;
    this.process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  /** The port that it serves with TLS, once it is ready. */
  int port() {
    await().atMost(Duration.ofMinutes(2)).until(() -> health("/readyz").statusCode() != 503);
    return logged(FIRST_PORT);
  }

  HttpResponse<String> health(String path) {
    URI address = URI.create("http://127.0.0.1:" + logged(HEALTH_PORT) + path);
    return http.sendAsync(
            HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString())
        .join();
  }

  /** The metrics that it has so far, as {@link #metricsIn} gives them. */
  List<String> metrics() {
    return metricsIn(health("/metrics").body());
  }

  /** Each of Podwright's metrics in a scrape: its name, and its name with each label's name. */
  static List<String> metricsIn(String scrape) {
    List<String> found = new ArrayList<>();
    for (String sample : scrape.lines().filter(line -> line.startsWith("podwright_")).toList()) {
      String name = sample.split("[{ ]", 2)[0];
      found.add(name);
      Pattern.compile("[{,](\\w+)=\"")
          .matcher(sample)
          .results()
          .forEach(label -> found.add(name + " " + label.group(1)));
    }
    return found;
  }

  private int logged(Pattern port) {
    Matcher found =
        await()
            .pollDelay(Duration.ZERO)
            .atMost(Duration.ofMinutes(2))
            .failFast(() -> assertThat(process.isAlive()).as(Files.readString(log)).isTrue())
            .until(() -> port.matcher(Files.readString(log)), Matcher::find);
    return Integer.parseInt(found.group(1));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
