package dev.podwright.webhook;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.cluster.BusyCoreSuite;
import dev.podwright.k8s.Meta;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Operators;
import dev.podwright.support.Patience;
import dev.podwright.support.RunningWebhook;
import dev.podwright.support.WebhookClient;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The packaged webhook, with the heap that the chart's memory limit gives it, under the largest
 * workloads of every kind at once.
 */
@Tag(BusyCoreSuite.TAG)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LargeWorkloadsIT {
  private static final int CALLERS = 8;

  /** What the server asks for. */
  private static final Duration RETRY_AFTER = Duration.ofSeconds(1);

  @AutoClose private static FakeRegistry registry;
  @AutoClose private static RunningWebhook server;

  private volatile long lastAnswerNanos = System.nanoTime();

  private static String javaOptions() {
    JsonNode values =
        SourceFile.read(Path.of("charts/podwright/values.yaml")).objects().get(0).root();
    return "-Xmx256m " + String.join(" ", Json.strings(values.at("/webhook/javaOptions")));
  }

  private static ObjectNode podWith(int containers, IntFunction<String> image, int variablesEach) {
    ObjectNode pod = Yaml.podOf("x");
    ArrayNode list = Yaml.spec(pod).putArray("containers");
    for (int i = 0; i < containers; i++) {
      ArrayNode env =
          list.addObject().put("name", "c" + i).put("image", image.apply(i)).putArray("env");
      for (int j = 0; j < variablesEach; j++) {
        env.addObject().put("name", "V" + j);
      }
    }
    return pod;
  }

  /** Large in each of the ways that multiply something. */
  private static List<ObjectNode> pods() {
    ObjectNode forged = podWith(1, i -> "a.test/x:1", 15_000);
    Yaml.annotated(
        forged,
        "defaults",
        Json.object().set("spec", forged.get("spec")).toString(),
        "original-images",
        "x".repeat(200_000),
        "mutated-by",
        ",".repeat(200_000));
    ObjectNode labelled = Yaml.podOf("a.test/x:1");
    IntStream.range(0, 60_000).forEach(i -> Meta.setLabel(labelled, "k" + i, "v"));
    ObjectNode longText = Yaml.podOf("a.test/x:1");
    Yaml.container(longText).putArray("args").add("é".repeat(1_400_000));
    return List.of(
        podWith(500, i -> "a.test/words:1", 0),
        podWith(500, i -> "b.test/x:" + i, 0),
        podWith(450, i -> "a.test/x:1", 200),
        forged,
        labelled,
        longText);
  }

  /**
   * The pod as each template of the kind, many times over where the kind has a list or a map of
   * them.
   */
  private static ObjectNode workload(WorkloadKind kind, ObjectNode pod, int copies) {
    ObjectNode object = kind.resource().newObject();
    if (kind.isPod()) {
      return pod;
    }
    if (kind.templatePaths().isEmpty()) {
      object = Operators.trainJob("{image: 'a.test/x:1'}");
      object.withObject("/spec/trainer").set("env", Yaml.container(pod).get("env"));
      return object;
    }
    fill(
        object,
        List.of(
            kind.templatePaths()
                .get(kind.templatePaths().size() > 1 ? 1 : 0)
                .pattern()
                .split("\\.", -1)),
        pod,
        copies);
    return object;
  }

  private static void fill(ObjectNode node, List<String> steps, ObjectNode pod, int copies) {
    if (steps.isEmpty()) {
      node.setAll(Json.object().setAll(pod).retain("metadata", "spec"));
      return;
    }
    String step = steps.get(0);
    for (int i = 0; i < (step.equals("*") || step.endsWith("[]") ? copies : 1); i++) {
      fill(
          step.endsWith("[]")
              ? node.withArrayProperty(step.replace("[]", "")).addObject()
              : node.putObject(step.replace("*", "r" + i)),
          steps.subList(1, steps.size()),
          pod,
          copies);
    }
  }

  private static String policies() {
    String variables =
        IntStream.range(0, 100)
            .mapToObj(i -> "{name: D" + i + ", value: d}")
            .collect(joining(", "));
    return String.join(
        "\n---\n",
        Yaml.imagePolicy("only", "allow: [a.test]"),
        Yaml.hook("h", "script: echo " + "x".repeat(30_000)),
        Yaml.policy(
            "PodDefaults",
            "d",
            "overridable: []\npodConfig: {spec: {containers: [{name: '*', env: ["
                + variables
                + "]}]}}"),
        IntStream.range(0, 20)
            .mapToObj(i -> Yaml.imagePolicy("w" + i, "mode: Audit\nforbidTags: [t" + i + "]"))
            .collect(joining("\n---\n")));
  }

  @BeforeAll
  static void startTheWebhook(@TempDir Path folder) throws IOException {
    registry = new FakeRegistry();
    registry.serveImage("x", "1", "/run");
    registry.serveImage("words", "1", "a" + "\",\"a".repeat(2000));
    Files.writeString(folder.resolve("policies.yaml"), policies());
    server =
        RunningWebhook.start(folder, registry.url(), javaOptions(), "--policies=policies.yaml");
  }

  @AfterEach
  void itNeverRanOutOfMemory() throws IOException {
    assertThat(server.log()).doesNotContain("java.lang.OutOfMemoryError", "ERROR");
  }

  /** A caller that is put off comes back, so the crowd stays until every review is answered. */
  @Test
  @Order(1)
  void theLargestWorkloadsAreAllAnsweredWhileMoreArriveThanThereIsRoomFor() {
    Queue<Supplier<ObjectNode>> workloads = new ConcurrentLinkedQueue<>();
    List<ObjectNode> pods = pods();
    List<WorkloadKind> kinds = WorkloadKinds.STANDARD.all();
    for (int i = 0; i < kinds.size(); i++) {
      WorkloadKind kind = kinds.get(i);
      for (ObjectNode pod : kind.immutable() ? pods : List.of(pods.get(i % pods.size()))) {
        workloads.add(() -> workload(kind, pod, 1));
      }
      workloads.add(() -> workload(kind, podWith(4, j -> "a.test/words:1", 1), 500));
    }
    besideOrdinaryPods(
        CALLERS,
        crowd -> {
          for (var next = workloads.poll(); next != null; next = workloads.poll()) {
            String body = WebhookClient.review(next.get()).toString();
            sendUntilAnswered(crowd, "/mutate", body);
            sendUntilAnswered(crowd, "/validate", body);
          }
        });
  }

  /** A refusal here would also show that the crowd has cost the server some of its room. */
  @Test
  @Order(2)
  void aLargeReviewAmongOrdinaryOnesIsAnsweredAtTheFirstTry() {
    besideOrdinaryPods(
        1,
        client -> {
          for (ObjectNode pod : pods()) {
            JsonNode answer = client.ask("/mutate", WebhookClient.review(pod));
            assertThat(answer.get("allowed").isBoolean()).isTrue();
          }
        });
  }

  /** Runs this many callers at once. Meanwhile, no ordinary pod may be put off. */
  private static void besideOrdinaryPods(int callers, Consumer<WebhookClient> caller) {
    WebhookClient crowd = server.client().withOwnConnections();
    Executor ownThread = task -> new Thread(task).start();
    CompletableFuture<Void> load =
        CompletableFuture.allOf(
            IntStream.range(0, callers)
                .mapToObj(i -> CompletableFuture.runAsync(() -> caller.accept(crowd), ownThread))
                .toArray(CompletableFuture<?>[]::new));
    JsonNode ordinary = WebhookClient.review(Yaml.podOf("a.test/x:1"));
    do {
      assertThat(server.client().ask("/mutate", ordinary).has("patch")).isTrue();
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
    } while (!load.isDone());
    load.join();
  }

  /**
   * A busy server keeps no order among callers, so one may be put off any number of times, but only
   * while the server answers others.
   */
  private void sendUntilAnswered(WebhookClient client, String route, String body) {

    while (!isAnswered(client, route, body)) {
      assertThat(Duration.ofNanos(System.nanoTime() - lastAnswerNanos))
          .as("the time since any large review was answered")
          .isLessThan(Patience.LIMIT);

      LockSupport.parkNanos(RETRY_AFTER.toNanos());
    }
    lastAnswerNanos = System.nanoTime();
  }

  /** A busy server says so, and hangs up if the body is still arriving a second later. */
  private static boolean isAnswered(WebhookClient client, String route, String body) {
    try {
      HttpResponse<String> answer = client.post(route, body).join();
      if (answer.statusCode() == 429) {
        return false;
      }
      assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
      return true;
    } catch (CompletionException e) {
      assertThat(e).hasCauseInstanceOf(IOException.class);
      return false;
    }
  }
}
