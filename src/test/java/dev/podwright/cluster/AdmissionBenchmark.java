package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.bench.Floor;
import dev.podwright.bench.Load;
import dev.podwright.k8s.patch.JsonDiff;
import dev.podwright.kube.Secrets;
import dev.podwright.support.Reviews;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What Podwright costs on the test cluster. Run by src/test/bench/run. */
class AdmissionBenchmark extends OnInstallation {
  private static final int ROUNDS = 5;
  private static final int STARTS = 7;

  @Test
  void podCreatesThroughTheApiServer() throws Exception {
    // The trivial pair sees this namespace, and Podwright does not.
    String other = "pw-unreviewed";
    createNamespace(other);
    ObjectNode pod =
        (ObjectNode)
            Json.MAPPER
                .readTree(
                    Files.readString(Path.of("src/test/bench/review.json"))
                        .replaceAll("\"(python|busybox):|\"mcr.microsoft.com/", "\"old.test/x$1"))
                .at("/request/object");
    pod.withObject("/metadata").retain("generateName").putObject("labels").put("app", "bench");
    Path body = Files.writeString(Storage.tree().resolve("pod.json"), pod.toString());
    assertThat(dryRun(pod).toString())
        .contains("--run=" + policyName("h"))
        .doesNotContain("\"image\":\"old.test");
    kubectl(
            "create",
            "clusterrolebinding",
            namespace,
            "--clusterrole=edit",
            "--serviceaccount=" + namespace + ":default")
        .ok();
    List<String> headers =
        List.of("Authorization: Bearer " + kubectl("create", "token", "default").ok().strip());
    BiFunction<String, Path, Load> load =
        (name, file) ->
            new Load(
                "https://"
                    + cluster.pushRegistry()
                    + ":6443/api/v1/namespaces/"
                    + name
                    + "/pods?dryRun=All",
                file,
                headers);
    Load trivial = load.apply(other, body);
    Load patching =
        load.apply(
            other,
            Files.writeString(
                body.resolveSibling("patched.json"),
                pod.toString().replace("\"bench\"", "\"patch\"")));
    Load podwright = load.apply(namespace, body);
    trivial.rate(3);
    double none = trivial.rate(6);
    JsonNode patch =
        JsonDiff.between(
            pod, Reviews.under(mirrorPolicy(), hook("h", "true", "")).create(pod).admitted());
    Path pki = cluster.directory().resolve("pki");
    Process floor =
        cluster.start(
            body.resolveSibling("log"),
            "target/image/rootfs/opt/podwright/java/bin/java",
            "-cp",
            "target/test-classes:target/lib/*",
            Floor.class.getName(),
            pki + "/host.crt",
            pki + "/host.key",
            "18499",
            cluster.hostAddress(),
            Secrets.encode(patch.toString()));
    String pair =
        trivialWebhook("Validating", "", "In, values: [bench, patch]", other)
            + trivialWebhook("Mutating", "", "In, values: [bench]", other)
            + trivialWebhook("Mutating", "patch", "In, values: [patch]", other);
    try {
      TestCluster.eventually(
          () ->
              assertThatCode(() -> new Socket(cluster.hostAddress(), 18_499).close())
                  .doesNotThrowAnyException());
      send(pair, "create").ok();
      TestCluster.eventually(
          () ->
              assertThat(
                      send(
                              Files.readString(patching.body()),
                              "create",
                              "--dry-run=server",
                              "-o",
                              "json",
                              "--namespace=" + other)
                          .ok())
                  .contains("--run=h"));
      trivial.rate(40);
      podwright.rate(90);
      List<List<Double>> rates = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      for (int round = 0; round < ROUNDS; round++) {
        rates.get(0).add(trivial.rate(4));
        rates.get(1).add(patching.rate(4));
        rates.get(2).add(podwright.rate(4));
      }
      System.out.printf(
          "Dry-run creates a second: %.0f with no admission, %.0f with a trivial pair, %.0f when that returns a fixed patch, %.0f with Podwright %s%n",
          none,
          Load.median(rates.get(0)),
          Load.median(rates.get(1)),
          Load.median(rates.get(2)),
          rates);
      System.out.println("Shares of a core meanwhile:\n" + sharesUnder(podwright));
      System.out.println(
          "The replicas' resident memory, at its peak and now: "
              + cluster
                  .inside(
                      "bash",
                      "-c",
                      "for pid in $(pgrep -f '[c]li.Main serve'); do grep -E 'VmHWM|VmRSS' /proc/$pid/status; done")
                  .ok()
                  .replaceAll("\\s+", " "));
    } finally {
      send(pair, "delete", "--ignore-not-found").ok();
      kubectl("delete", "clusterrolebinding", namespace).ok();
      floor.destroyForcibly();
    }
  }

  private String trivialWebhook(String kind, String route, String selector, String in) {
    return """
        ---
        {apiVersion: admissionregistration.k8s.io/v1, kind: %sWebhookConfiguration, metadata: {name: trivial%s},
         webhooks: [{name: trivial.example.com, admissionReviewVersions: [v1], sideEffects: None,
           clientConfig: {url: "https://%s:18499/%2$s", caBundle: %s},
           objectSelector: {matchExpressions: [{key: app, operator: %s}]},
           namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}},
           rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]}]}
        """
        .formatted(
            kind,
            route,
            cluster.hostAddress(),
            Secrets.encode(SourceFile.read(cluster.directory().resolve("pki/ca.crt")).text()),
            selector,
            in);
  }

  private static String sharesUnder(Load load) {
    CompletableFuture<Double> running =
        CompletableFuture.supplyAsync(() -> load.rate(7), task -> new Thread(task).start());
    String shares =
        Shell.run(
                "bash",
                "-c",
                "top -b -n 2 -d 5 | tac | sed '/COMMAND/,$d' | tac | awk '$9 > 2 {print $9 \"%\", $12}'")
            .ok();
    running.join();
    return shares;
  }

  @Test
  void aPodsStart() throws IOException {
    Path tree = Storage.tree();
    var random = new Random(1);
    for (int i = 0; i < 200; i++) {
      byte[] bytes = new byte[50_000];
      random.nextBytes(bytes);
      Files.write(tree.resolve("file" + i), bytes);
    }
    String digest = Storage.create(this, "ReadWriteMany").place(tree);
    double hooked = secondsToStart(pod -> pod);
    kubectl("delete", "startuphook", policyName("h")).ok();
    cluster.awaitPolicies();
    double plain = secondsToStart(pod -> pod);
    double bundled =
        secondsToStart(pod -> Yaml.annotated(pod, "source-bundle", digest, "source-claim", "data"));
    System.out.printf(
        "A pod starts in %.2f s. A hook adds %.2f s, and a 10 MB bundle %.2f s%n",
        plain, hooked - plain, bundled - plain);
  }

  /** From the request to the command's first line, by the time that containerd gives that line. */
  private double secondsToStart(UnaryOperator<ObjectNode> change) {
    List<Double> seconds = new ArrayList<>();
    for (int i = 0; i < STARTS; i++) {
      ObjectNode pod = change.apply(shellPod("echo started"));
      Instant sent = Instant.now();
      cluster.api().create(namespace, pod).text();
      kubectl("wait", "--for=jsonpath={.status.phase}=Succeeded", "pod/p", "--timeout=2m").ok();
      seconds.add(
          Duration.between(
                      sent,
                      OffsetDateTime.parse(
                              kubectl("logs", "p", "-c", "main", "--timestamps")
                                  .ok()
                                  .split(" ", 2)[0])
                          .toInstant())
                  .toMillis()
              / 1000.0);
      kubectl("delete", "pod", "p").ok();
    }
    return Load.median(seconds);
  }

  @Test
  void aThousandPodsOfOneNewImage() throws IOException {
    applyPolicies(mirrorPolicy() + "  pinDigest: true");
    String image = images.push(namespace, true, Map.of());
    Path body =
        Files.writeString(
            Storage.tree().resolve("pods.yaml"), (Yaml.podOf(image) + "\n").repeat(63));
    List<Double> before = cluster.metric("podwright_registry_lookups_total");
    List<String> admitted =
        IntStream.range(0, 16)
            .mapToObj(
                i ->
                    CompletableFuture.supplyAsync(
                        () ->
                            kubectl(
                                    "create",
                                    "--dry-run=server",
                                    "--validate=false",
                                    "-f",
                                    body.toString(),
                                    "-o",
                                    "jsonpath={.spec.containers[0].image}{\"\\n\"}")
                                .ok(),
                        task -> new Thread(task).start()))
            .toList()
            .stream()
            .flatMap(done -> done.join().lines())
            .toList();
    assertThat(admitted).hasSize(1008).containsOnly(image + "@" + images.digest(namespace));
    System.out.println(
        "Look-ups by replica, before and after 1,008 pods of one new image: "
            + before
            + " "
            + cluster.metric("podwright_registry_lookups_total"));
  }
}
