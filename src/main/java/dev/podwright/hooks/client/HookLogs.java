package dev.podwright.hooks.client;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.injection.InitArguments;
import dev.podwright.injection.ScriptName;
import dev.podwright.k8s.ContainerStatus;
import dev.podwright.k8s.PodStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.PodLogs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the runs of hooks from the start of pods' logs. */
public final class HookLogs {
  private static final int READERS = 8;

  /** One container that has started with hooks. {@code pod} has only its name and age. */
  private record Source(
      JsonNode pod, String container, List<ScriptName> planned, List<ScriptName> untimed) {
    String created() {
      return Json.text(pod, "metadata", "creationTimestamp");
    }
  }

  private final Cluster cluster;
  private final Terminal terminal;
  private final Map<String, Integer> unreadByCause = new ConcurrentHashMap<>();

  public HookLogs(Cluster cluster, Terminal terminal) {
    this.cluster = cluster;
    this.terminal = terminal;
  }

  /**
   * Warns of the logs that it leaves out.
   *
   * @param namespace empty for all
   * @param limit how many logs to read: those of the newest pods
   * @throws FailureException when there are logs, and none can be read
   */
  public HookStats read(String namespace, int limit) {
    List<Source> all = new ArrayList<>();
    cluster.forEach(Resource.PODS, namespace, pod -> all.addAll(sourcesIn(pod)));
    List<Source> newest =
        all.stream().sorted(Comparator.comparing(Source::created).reversed()).limit(limit).toList();
    if (newest.size() < all.size()) {
      terminal.warn(
          "read the newest " + limit + " of " + all.size() + " logs. Raise --limit for more.");
    }
    ExecutorService readers = Executors.newFixedThreadPool(READERS);
    List<HookRun> runs;
    try {
      runs =
          newest.stream()
              .map(source -> CompletableFuture.supplyAsync(() -> runsIn(source), readers))
              .toList()
              .stream()
              .flatMap(read -> read.join().stream())
              .toList();
    } finally {
      readers.shutdownNow();
    }
    unreadByCause.forEach(
        (cause, count) ->
            terminal.warn(
                "left out " + Text.count(count, "log", "logs") + ", since " + cause + "."));
    if (!newest.isEmpty()
        && unreadByCause.values().stream().mapToInt(count -> count).sum() == newest.size()) {
      throw new FailureException("No pod's log could be read.", null);
    }
    return HookStats.of(
        runs,
        newest.stream()
            .flatMap(
                source ->
                    source.untimed().stream().map(script -> HookRun.idOf(script, source.pod())))
            .collect(Collectors.toSet()));
  }

  private static List<Source> sourcesIn(ObjectNode pod) {
    InitArguments plan = InitArguments.ofPod(pod);
    ObjectNode name = Json.object();
    name.set(
        "metadata",
        Edits.objectAt(pod, "metadata").retain("name", "namespace", "creationTimestamp"));
    return PodStatus.of(pod)
        .allContainers()
        .filter(status -> status.waiting().isEmpty() || status.endedBefore().isPresent())
        .map(ContainerStatus::name)
        .map(
            container -> {
              List<ScriptName> planned =
                  plan.scriptsOf(container).stream()
                      .filter(script -> script.origin() != ScriptName.Origin.DRAFT)
                      .toList();
              return new Source(
                  name,
                  container,
                  planned,
                  planned.stream().filter(script -> !plan.logsTiming(script)).toList());
            })
        .filter(source -> !source.planned().isEmpty())
        .toList();
  }

  private List<HookRun> runsIn(Source source) {
    try {
      return HookRun.in(
          PodLogs.head(cluster, source.pod(), source.container()),
          source.pod(),
          source.container(),
          source.planned());
    } catch (ApiException e) {
      unreadByCause.merge(
          ApiException.statusOf(e) == 403
              ? "you may not get pods/log there"
              : Text.printable(e.words()),
          1,
          Integer::sum);
      return List.of();
    }
  }
}
