package dev.podwright.hooks.client;

import static java.util.stream.Collectors.toSet;

import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.injection.InitArguments;
import dev.podwright.injection.ScriptName;
import dev.podwright.k8s.ContainerStatus;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.PodStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.PodLogs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.node.ObjectNode;

/** Reads the runs of hooks from the start of pods' logs. */
public record HookLogs(Cluster cluster, Terminal terminal) {
  private static final int READERS = 8;

  /** One container that has started with hooks. */
  private record Source(
      ObjectRef pod,
      Instant created,
      String container,
      List<ScriptName> planned,
      Set<String> untimed) {}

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
    Map<String, Integer> unreadByCause = new ConcurrentHashMap<>();
    ExecutorService readers = Executors.newFixedThreadPool(READERS);
    List<HookRun> runs;
    try {
      runs =
          newest.stream()
              .map(
                  source ->
                      CompletableFuture.supplyAsync(() -> runsIn(source, unreadByCause), readers))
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
      throw new FailureException("No pod's log could be read.");
    }
    return HookStats.of(
        runs, newest.stream().flatMap(source -> source.untimed().stream()).collect(toSet()));
  }

  private static List<Source> sourcesIn(ObjectNode pod) {
    InitArguments plan = InitArguments.ofPod(pod);
    ObjectRef ref = ObjectRef.of(pod);
    List<Source> sources = new ArrayList<>();
    for (ContainerStatus status : PodStatus.of(pod).allContainers().toList()) {
      List<ScriptName> planned =
          plan.scriptsOf(status.name()).stream()
              .filter(script -> script.origin() != ScriptName.Origin.DRAFT)
              .toList();
      if (!planned.isEmpty() && (status.waiting().isEmpty() || status.endedBefore().isPresent())) {
        Set<String> untimed =
            planned.stream()
                .filter(script -> !plan.logsTiming(script))
                .map(script -> HookRun.idOf(script, ref))
                .collect(toSet());
        sources.add(new Source(ref, Meta.created(pod), status.name(), planned, untimed));
      }
    }
    return sources;
  }

  private List<HookRun> runsIn(Source source, Map<String, Integer> unreadByCause) {
    try {
      String log = PodLogs.head(cluster, source.pod(), source.container());
      return HookRun.in(log, source.pod(), source.container(), source.planned());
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
