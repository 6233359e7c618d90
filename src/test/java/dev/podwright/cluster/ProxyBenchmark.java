package dev.podwright.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.RunningProxy;
import dev.podwright.support.Shell;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints what the proxy costs. It runs only when it is named: docs/proxy.md has the command. */
class ProxyBenchmark {
  private static final int WARM_UP = 10_000;
  private static final int READS = 3000;
  private static final int WATCHES = 500;
  private static final int ROUNDS = 3;
  private static final String MAPS = "/api/v1/namespaces/" + Unreviewed.NAMESPACE + "/configmaps";

  @TempDir Path folder;

  @Test
  void measure() throws Exception {
    try (var via = new Unreviewed(Testbed.shared(), folder)) {
      String name = via.named("@bench");
      via.direct("", "create", "configmap", name, "--from-literal=a=b").ok();
      via.direct("", "create", "serviceaccount", name).ok();
      via.direct(
              "",
              "create",
              "rolebinding",
              name,
              "--clusterrole=view",
              "--serviceaccount=" + Unreviewed.NAMESPACE + ":" + name)
          .ok();
      Path config =
          Unreviewed.config(
              via.cluster,
              folder.resolve("reader.json"),
              Json.object(),
              Json.object().put("token", via.direct("", "create", "token", name).ok().strip()));
      try (var proxy =
          Unreviewed.start(via.cluster, folder.resolve("reader"), Unreviewed.POLICIES, config)) {
        ApiClient direct = ApiClient.of(config);
        ApiClient proxied = ApiClient.of(proxy.kubeconfig());
        String path = MAPS + "/" + name;
        compare("cold", 200, direct, proxied, path);
        compare("warming up", WARM_UP, direct, proxied, path);
        compare("warm", READS, direct, proxied, path);
        long before = sockets(proxy);
        for (int round = 1; round <= ROUNDS; round++) {
          List<Socket> watches = new ArrayList<>();
          for (int i = 0; i < WATCHES; i++) {
            watches.add(
                proxied.open(
                    MAPS + "?watch=true&resourceVersion=0&fieldSelector=metadata.name=" + name));
            awaitLine(watches.get(i), "ADDED");
          }
          compare(WATCHES + " watches open", READS, direct, proxied, path);
          via.direct("", "label", "configmap", name, "round=" + round, "--overwrite").ok();
          long open = sockets(proxy);
          String held = liveHeap(proxy);
          for (Socket watch : watches) {
            awaitLine(watch, "MODIFIED");
            watch.close();
          }
          TestCluster.eventually(() -> assertThat(sockets(proxy)).isLessThanOrEqualTo(before + 2));
          System.out.printf(
              "RESULT all %d watches got the change; the proxy's sockets: %d before, %d open, %d after; its live heap: %s open, %s after%n",
              WATCHES, before, open, sockets(proxy), held, liveHeap(proxy));
        }
      } finally {
        via.direct("", "delete", "configmap", name).ok();
      }
    }
  }

  private static double read(ApiClient client, String path) throws Exception {
    long start = System.nanoTime();
    int status = client.send("GET", path, "application/json", new byte[0]).statusCode();
    double millis = (System.nanoTime() - start) / 1e6;
    assertThat(status).isEqualTo(200);
    return millis;
  }

  private static void awaitLine(Socket socket, String word) throws IOException {
    assertThat(
            new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                .lines()
                .anyMatch(line -> line.contains(word)))
        .isTrue();
  }

  /** The two take turns, so that whatever else the machine does weighs on both. */
  private static void compare(
      String title, int count, ApiClient direct, ApiClient proxied, String path) throws Exception {
    double[] past = new double[count];
    double[] through = new double[count];
    for (int i = 0; i < count; i++) {
      past[i] = read(direct, path);
      through[i] = read(proxied, path);
    }
    Arrays.sort(past);
    Arrays.sort(through);
    int median = count / 2;
    int tail = count * 99 / 100;
    System.out.printf(
        "RESULT %s, %d reads: median %.2f ms direct, %.2f ms proxied, gain %.2f ms; p99 %.2f and %.2f ms%n",
        title,
        count,
        past[median],
        through[median],
        through[median] - past[median],
        past[tail],
        through[tail]);
  }

  private static long sockets(RunningProxy proxy) {
    return Shell.run("ls", "-l", "/proc/" + proxy.process().pid() + "/fd")
        .out()
        .lines()
        .filter(line -> line.contains("socket:"))
        .count();
  }

  private static String liveHeap(RunningProxy proxy) {
    String histogram =
        Shell.run(
                System.getProperty("java.home") + "/bin/jcmd",
                String.valueOf(proxy.process().pid()),
                "GC.class_histogram")
            .ok();
    return Long.parseLong(histogram.replaceAll("(?s).*Total +\\d+ +(\\d+).*", "$1")) / (1 << 20)
        + " MiB";
  }
}
