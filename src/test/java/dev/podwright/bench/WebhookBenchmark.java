package dev.podwright.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.pem.Pem;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Needs;
import dev.podwright.support.Reviews;
import dev.podwright.support.Shell;
import dev.podwright.support.WebhookClient;
import dev.podwright.support.Yaml;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import io.fabric8.zjsonpatch.JsonPatch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The webhook as its image runs it, beside OPA and a server that does nothing. Run by
 * src/test/bench/run.
 */
class WebhookBenchmark {
  private static final Path REVIEW = Path.of("src/test/bench/review.json");
  private static final int WARM_UP_SECONDS = Integer.getInteger("bench.warmUp", 40);
  private static final int SECONDS = 3;
  private static final int ROUNDS = 7;

  /** As peer.rego has it. */
  private static final String HELPER = "registry.example.com/podwright:bench";

  private final Path root = Path.of("target/bench").toAbsolutePath();
  private final Identity authority = Issuer.authority(Instant.now());
  private final List<Process> processes = new ArrayList<>();

  private record Server(Process process, int port, String route) {
    Load load(Path body) {
      return new Load("https://127.0.0.1:" + port + route, body, List.of());
    }

    double mebibytes(String field) throws IOException {
      return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
          .filter(line -> line.startsWith(field))
          .mapToDouble(line -> Double.parseDouble(line.replaceAll("\\D", "")) / 1024)
          .sum();
    }
  }

  private record Side(
      String name,
      Server server,
      Path review,
      List<Double> rates,
      List<Double> resident,
      List<Double> p99s) {
    Side(String name, Server server, Path review) {
      this(name, server, review, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    void measure() throws IOException {
      rates.add(server.load(review).rate(SECONDS));
      resident.add(server.mebibytes("VmRSS"));
    }

    /** The median of the rounds' ratios. */
    double over(Side other) {
      return Load.median(
          IntStream.range(0, ROUNDS).mapToObj(i -> rates.get(i) / other.rates.get(i)).toList());
    }
  }

  @AfterEach
  void stop() {
    processes.forEach(Process::destroyForcibly);
  }

  @Test
  void measure() throws Exception {
    unpackImage();
    Server floor =
        start(
            port ->
                List.of(
                    root + "/opt/podwright/java/bin/java",
                    "-XX:+UseSerialGC",
                    "-XX:MaxRAM=512m",
                    "-cp",
                    "target/test-classes:target/lib/*",
                    Floor.class.getName(),
                    root + "/tls.crt",
                    root + "/tls.key",
                    "" + port,
                    "127.0.0.1"),
            "/");
    assertThat(ask(floor, Json.MAPPER.readTree(REVIEW)).get("allowed").booleanValue()).isTrue();
    Server opa =
        start(
            port ->
                List.of(
                    "opa",
                    "run",
                    "--server",
                    "--skip-version-check",
                    "--log-level=error",
                    "--addr=127.0.0.1:" + port,
                    "--tls-cert-file=" + root + "/tls.crt",
                    "--tls-private-key-file=" + root + "/tls.key",
                    "src/test/bench/peer.rego"),
            "/v0/data/peer/mutate");
    Server podwright = startUp();
    assertThat(assertCorrect(opa, REVIEW)).isEqualTo(assertCorrect(podwright, REVIEW));
    Server many = podwright("many");
    assertCorrect(many, REVIEW);
    Path large = tenTimesThePod();
    assertCorrect(podwright, large);
    List<Side> sides =
        List.of(
            new Side("floor", floor, REVIEW),
            new Side("OPA", opa, REVIEW),
            new Side("Podwright", podwright, REVIEW),
            new Side("Podwright, 1,000 policies", many, REVIEW));
    sides.forEach(
        side -> side.server.load(REVIEW).rate(side.server.equals(opa) ? SECONDS : WARM_UP_SECONDS));
    // In turns, since a shared machine's speed drifts.
    for (int round = 0; round < ROUNDS; round++) {
      for (Side side : sides) {
        side.measure();
      }
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (Side side : sides) {
        side.p99s.add(side.server.load(REVIEW).p99(500, 2 * SECONDS, root.resolve("latencies")));
      }
    }
    for (Side side : sides) {
      System.out.printf(
          "%-26s %6.0f reviews/s (%.0f to %.0f), %.1f times OPA; p99 at 500/s %.2f ms (%.2f to %.2f); resident %.0f MiB, at its peak %.0f%n",
          side.name,
          Load.median(side.rates),
          Collections.min(side.rates),
          Collections.max(side.rates),
          side.over(sides.get(1)),
          Load.median(side.p99s),
          Collections.min(side.p99s),
          Collections.max(side.p99s),
          Load.median(side.resident),
          side.server.mebibytes("VmHWM"));
    }
    System.out.printf("1,000 policies cost %.2f times as much%n", sides.get(2).over(sides.get(3)));
    assertCorrect(podwright, REVIEW);
    var usual = new Side("usual", podwright, REVIEW);
    var tenfold = new Side("tenfold", podwright, large);
    for (int round = 0; round < ROUNDS; round++) {
      usual.measure();
      tenfold.measure();
    }
    System.out.printf(
        "Ten times the containers and variables cost %.1f times as much%n", usual.over(tenfold));
  }

  private void unpackImage() throws IOException {
    Shell.run("webhook/build-image", "--tar", "podwright:bench").ok();
    Shell.run(
            "bash",
            "-ec",
            "rm -rf \"$1\"; mkdir -p \"$1\"/{proc,dev,sys,few,many}; \"$2\" export - - <target/jib-image.tar | tar -xC \"$1\"; cp policies/starter/* \"$1\"/few; cp policies/starter/* \"$1\"/many",
            "-",
            root.toString(),
            Needs.program("crane"))
        .ok();
    Identity serving = Issuer.serving(authority, List.of("127.0.0.1"), Instant.now());
    Files.writeString(root.resolve("tls.crt"), Pem.of(serving.chain()));
    Files.writeString(root.resolve("tls.key"), Pem.of(serving.key()));
    List<String> others =
        List.of(
            "namespaces: [team-%d]",
            "namespaces: ['team-%d-*']",
            "podSelector: {matchLabels: {team: t%d}}",
            "namespaceSelector: {matchLabels: {team: t%d}}");
    Files.writeString(
        root.resolve("many/others.yaml"),
        IntStream.range(0, 998)
            .mapToObj(
                i ->
                    Yaml.imagePolicy(
                        "p" + i,
                        "deny: [team"
                            + i
                            + ".example.com]\nmatch: {"
                            + (i == 0 ? "" : others.get(i % others.size()).formatted(i))
                            + "}"))
            .collect(joining("---\n")));
  }

  /** With the memory that the chart gives it. */
  private Server podwright(String policies) throws IOException {
    return start(
        port ->
            List.of(
                "unshare",
                "--mount",
                "bash",
                "-ec",
                "for path in proc dev sys; do mount --rbind /$path \"$0/$path\"; done; exec chroot \"$0\" \"$@\"",
                root.toString(),
                "/opt/podwright/java/bin/java",
                "@/opt/podwright/jvm.options",
                "@/opt/podwright/server.options",
                "-XX:MaxRAM=512m",
                "-cp",
                "@/opt/podwright/classpath",
                "dev.podwright.cli.Main",
                "serve",
                "--policies=/" + policies,
                "--helper-image=" + HELPER,
                "--host=127.0.0.1",
                "--port=" + port,
                "--health-port=" + (port + 1),
                "--tls-cert=/tls.crt",
                "--tls-key=/tls.key"),
        "/mutate");
  }

  private Server startUp() throws IOException {
    List<Double> ready = new ArrayList<>();
    List<Double> first = new ArrayList<>();
    for (int round = 1; ; round++) {
      long start = System.nanoTime();
      Server server = podwright("few");
      while (Shell.run("curl", "-sf", "http://127.0.0.1:" + (server.port() + 1) + "/readyz")
              .status()
          != 0) {
        LockSupport.parkNanos(30_000_000);
      }
      ready.add((System.nanoTime() - start) / 1e9);
      first.add(
          1000
              * Double.parseDouble(
                  Shell.run(
                          "curl",
                          "-sfk",
                          "-o",
                          "/dev/null",
                          "-w",
                          "%{time_total}",
                          "--data-binary",
                          "@" + REVIEW,
                          server.load(REVIEW).url())
                      .ok()));
      if (round == ROUNDS) {
        System.out.printf(
            "Start to ready %.2f s; the first review, with its TLS handshake, %.0f ms%n",
            Load.median(ready), Load.median(first));
        return server;
      }
      server.process().destroyForcibly();
    }
  }

  private Server start(IntFunction<List<String>> command, String route) throws IOException {
    int port = 18_400 + 2 * processes.size();
    var builder =
        new ProcessBuilder(command.apply(port))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(root.resolve("log-" + port).toFile());
    builder.environment().put("MALLOC_ARENA_MAX", "1");
    Process process = builder.start();
    processes.add(process);
    await()
        .failFast(() -> !process.isAlive())
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    return new Server(process, port, route);
  }

  private JsonNode ask(Server server, JsonNode review) {
    return new WebhookClient(server.port(), authority.certificate()).ask(server.route(), review);
  }

  private ObjectNode patched(Server server, JsonNode review) {
    JsonNode response = ask(server, review);
    JsonNode pod = review.at("/request/object");
    assertThat(response.get("allowed").booleanValue()).isTrue();
    return (ObjectNode)
        (response.has("patch")
            ? JsonPatch.apply(Json.MAPPER.readTree(response.get("patch").binaryValue()), pod)
            : pod);
  }

  /**
   * The patched pod must be one that the validating webhook admits, which the submitted one is not,
   * and a second review must leave it alone. Returns it.
   */
  private JsonNode assertCorrect(Server server, Path file) {
    JsonNode review = Json.MAPPER.readTree(file);
    var submitted = (ObjectNode) review.at("/request/object");
    ObjectNode patched = patched(server, review);
    review.withObject("/request").set("object", patched);
    assertThat(patched(server, review)).isEqualTo(patched);
    Reviews validator =
        Reviews.under(
            SourceFile.readAll(Path.of("policies/starter")).stream()
                .map(SourceFile::text)
                .toArray(String[]::new));
    assertThat(validator.review(Stage.VALIDATE, null, submitted).denials()).isNotEmpty();
    ((ObjectNode) Edits.named(patched.at("/spec/initContainers"), "podwright-init"))
        .put("image", Reviews.HELPER);
    assertThat(validator.review(Stage.VALIDATE, null, patched).denials()).isEmpty();
    // The two order the keys of this JSON differently.
    patched
        .withObject("/metadata/annotations")
        .set(
            Annotations.ORIGINAL_IMAGES,
            Json.record(Meta.annotation(patched, Annotations.ORIGINAL_IMAGES)));
    return patched;
  }

  private Path tenTimesThePod() throws IOException {
    JsonNode review = Json.MAPPER.readTree(Files.readString(REVIEW));
    for (String field : List.of("containers", "initContainers")) {
      ArrayNode list = (ArrayNode) review.at("/request/object/spec/" + field);
      for (int i = 0, usual = list.size(); i < 9 * usual; i++) {
        list.add(
            ((ObjectNode) list.get(i % usual)).deepCopy().put("name", field.charAt(0) + "" + i));
      }
    }
    return Files.writeString(root.resolve("large.json"), review.toString());
  }
}
