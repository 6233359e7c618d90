package dev.podwright.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import dev.podwright.policy.Policies;
import dev.podwright.policy.PolicyType;
import dev.podwright.reconcile.Controller;
import dev.podwright.reconcile.ManagedObjects;
import dev.podwright.reconcile.WorkQueue;
import dev.podwright.review.Reviewer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Surveys the cluster when a policy changes, and again after each pause. It writes only what has
 * changed.
 */
public final class ScanController implements Controller {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(30);

  /**
   * A scan is followed by a pause this many times as long, so a large cluster is scanned less
   * often.
   */
  private static final int REST = 20;

  private static final String KEY = "scan";

  private final Cluster cluster;
  private final ClusterScan survey;
  private final Supplier<Optional<Policies>> policies;
  private final WorkQueue queue;
  private final MultiGauge violations;
  private @Nullable Policies scanned;
  private Instant due = Instant.EPOCH;

  public ScanController(
      Cluster cluster,
      Reviewer reviewer,
      Supplier<Optional<Policies>> policies,
      MeterRegistry metrics,
      ScheduledExecutorService thread) {
    this.cluster = cluster;
    this.survey = new ClusterScan(cluster, reviewer);
    this.policies = policies;
    this.queue = new WorkQueue(thread, key -> poll());
    this.violations =
        MultiGauge.builder("podwright.violations")
            .description("Top-level workloads that break a policy, at the last scan")
            .register(metrics);
  }

  @Override
  public boolean isSynced() {
    return policies.get().isPresent();
  }

  @Override
  public void start() {
    queue.add(KEY);
    queue.start();
  }

  private void poll() {
    Policies current = policies.get().orElseThrow();
    Instant start = Instant.now();
    if (!current.equals(scanned) || start.isAfter(due)) {
      scan(current);
      scanned = current;
      due =
          Instant.now()
              .plus(
                  Collections.max(
                      List.of(
                          LEAST_PAUSE, Duration.between(start, Instant.now()).multipliedBy(REST))));
    }
    queue.addAfter(KEY, POLL);
  }

  private void scan(Policies current) {
    List<ClusterScan.Subject> subjects =
        current.all().isEmpty()
            ? List.of()
            : survey
                .run(
                    "",
                    Stage.VALIDATE,
                    current,
                    (object, decision) ->
                        ManagedObjects.isStagingPod(object)
                            ? List.of()
                            : decision.findings().stream()
                                .filter(
                                    finding ->
                                        finding.level() != Finding.Level.NOT_CHECKED
                                            && !finding.policy().equals(Finding.BUILT_IN))
                                .toList())
                .subjects();
    Map<String, Long> counts = Reports.counts(subjects);
    violations.register(
        current.all().stream()
            .<MultiGauge.Row<?>>map(
                policy ->
                    MultiGauge.Row.of(
                        Tags.of("policy", policy.id()), counts.getOrDefault(policy.id(), 0L)))
            .toList(),
        true);
    current.all().stream()
        .map(policy -> policy.header().type())
        .distinct()
        .filter(kind -> !kind.has(PolicyType.Trait.HAS_CONTROLLER))
        .forEach(kind -> writeCounts(kind, counts));
    if (Cluster.await(cluster.get(Cluster.path(Reports.RESOURCE, "") + "?limit=1")).isPresent()) {
      writeReports(subjects);
    }
  }

  private void writeCounts(PolicyType<?> kind, Map<String, Long> counts) {
    Resource resource = kind.resource();
    for (JsonNode policy : Cluster.await(cluster.list(Cluster.path(resource, ""), any -> true))) {
      long count = counts.getOrDefault(kind.kind() + "/" + Meta.name(policy), 0L);
      if (policy.path("status").path("violations").longValue(-1) != count) {
        ObjectNode patch = Json.object();
        patch.putObject("status").put("violations", count);
        unlessGone(cluster.patch(Cluster.path(resource, "", Meta.name(policy), "status"), patch));
      }
    }
  }

  private void writeReports(List<ClusterScan.Subject> subjects) {
    Function<JsonNode, String> pathOf =
        report -> Cluster.path(Reports.RESOURCE, Meta.namespace(report), Meta.name(report));
    Map<String, JsonNode> stored =
        Cluster.await(
                cluster.list(
                    Cluster.path(Reports.RESOURCE, "")
                        + "?labelSelector="
                        + URLEncoder.encode(Reports.SELECTOR, UTF_8),
                    any -> true))
            .stream()
            .collect(Collectors.toMap(pathOf, Function.identity()));
    for (ClusterScan.Subject subject : subjects) {
      ObjectNode wanted = Reports.of(subject);
      JsonNode earlier = stored.remove(pathOf.apply(wanted));
      if (earlier == null) {
        unlessGone(cluster.create(Cluster.path(Reports.RESOURCE, subject.namespace()), wanted));
      } else if (!Reports.saysTheSame(earlier, wanted)) {
        unlessGone(cluster.patch(pathOf.apply(wanted), wanted));
      }
    }
    stored.values().forEach(stale -> Cluster.await(cluster.delete(Reports.RESOURCE, stale, "uid")));
  }

  /**
   * An object or a namespace may go away during a scan, and one workload must not stop the rest.
   */
  private static void unlessGone(CompletableFuture<JsonNode> write) {
    try {
      Cluster.await(write);
    } catch (ApiException e) {
      if (!Set.of(404, 409, 422).contains(ApiException.statusOf(e))
          && !e.words().matches("(?s).*(being terminated|quota).*")) {
        throw e;
      }
    }
  }
}
