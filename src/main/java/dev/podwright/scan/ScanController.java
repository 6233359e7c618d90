package dev.podwright.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Stage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.RefusalMessage;
import dev.podwright.k8s.reconcile.WorkQueue;
import dev.podwright.policy.Policies;
import dev.podwright.policy.PolicyType;
import dev.podwright.review.Reviewer;
import dev.podwright.review.store.PolicyStore;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Scans the cluster when a policy changes, and again after each pause. It writes only what has
 * changed.
 */
public final class ScanController implements Controller {
  private static final Logger LOG = LoggerFactory.getLogger(ScanController.class);
  private static final Duration POLL = Duration.ofSeconds(1);

  /** The queue has one key. It is there for its retries. */
  private enum Key {
    POLL
  }

  private final Cluster cluster;
  private final ClusterScan scan;
  private final Supplier<Optional<Policies>> policies;
  private final WorkQueue<Key> queue;
  private final MultiGauge violations;
  private @Nullable Policies scanned;
  private Instant due = Instant.EPOCH;

  public ScanController(ControllerContext context, PolicyStore store, Reviewer reviewer) {
    Cluster cluster = context.api().cluster();
    MeterRegistry metrics = context.metrics();
    this.cluster = cluster;
    this.scan = new ClusterScan(cluster, reviewer);
    this.policies = store::policies;
    this.queue = new WorkQueue<>(context.scheduler(), "scan", key -> poll());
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
    queue.add(Key.POLL);
    queue.start();
  }

  private void poll() {
    Policies current = policies.get().orElseThrow();
    if (!current.equals(scanned) || Instant.now().isAfter(due)) {
      ScanPlanner.Plan plan = ScanPlanner.plan(observe(current));
      violations.register(
          current.all().stream()
              .<MultiGauge.Row<?>>map(
                  policy ->
                      MultiGauge.Row.of(
                          Tags.of("policy", policy.id()),
                          plan.counts().getOrDefault(policy.id(), ScanCounts.NONE).violations()))
              .toList(),
          true);
      plan.actions().forEach(this::applyOrSkip);
      scanned = current;
      due = plan.wakeAt();
    }
    queue.addAfter(Key.POLL, POLL);
  }

  private ScanPlanner.Observed observe(Policies current) {
    Instant started = Instant.now();
    List<ClusterScan.Subject> subjects = current.all().isEmpty() ? List.of() : scanAll(current);
    Map<Resource, List<JsonNode>> objects =
        current.all().stream()
            .map(policy -> policy.header().type())
            .distinct()
            .filter(type -> !type.has(PolicyType.Trait.HAS_CONTROLLER))
            .collect(
                Collectors.toMap(
                    PolicyType::resource, type -> list(Cluster.path(type.resource(), ""))));
    List<Reports.Stored> stored = new ArrayList<>();
    boolean served =
        cluster.forEach(
            Cluster.path(Reports.RESOURCE, "")
                + "?labelSelector="
                + URLEncoder.encode(Reports.SELECTOR, UTF_8),
            report -> stored.add(Reports.Stored.of(report)));
    Optional<List<Reports.Stored>> reports = served ? Optional.of(stored) : Optional.empty();
    return new ScanPlanner.Observed(subjects, objects, reports, started, Instant.now());
  }

  /** A partial scan is not used: it would lower counts, and delete Reports that are still true. */
  private List<ClusterScan.Subject> scanAll(Policies current) {
    ClusterScan.Result result =
        scan.run(
            "",
            Stage.SCAN,
            current,
            (object, decision) -> ScanPlanner.countedIn(object, decision.findings()));
    if (!result.forbidden().isEmpty()) {
      throw ApiException.mayNotList(result.forbidden());
    }
    return result.subjects();
  }

  private List<JsonNode> list(String path) {
    return Cluster.await(cluster.list(path, any -> true));
  }

  private void apply(ScanPlanner.Action action) {
    if (action instanceof ScanPlanner.SetCounts set) {
      ObjectNode patch = Json.object().set("status", Json.MAPPER.valueToTree(set.counts()));
      Cluster.await(cluster.patch(Cluster.path(set.resource(), "", set.policy(), "status"), patch));
    } else if (action instanceof ScanPlanner.CreateReport create) {
      Cluster.await(
          cluster.create(
              Cluster.path(Reports.RESOURCE, create.subject().namespace()),
              Reports.of(create.subject())));
    } else if (action instanceof ScanPlanner.UpdateReport update) {
      JsonNode report = Reports.of(update.subject());
      Cluster.await(
          cluster.patch(
              Cluster.path(Reports.RESOURCE, Meta.namespace(report), Meta.name(report)), report));
    } else if (action instanceof ScanPlanner.DeleteReport delete) {
      Cluster.await(cluster.delete(Reports.RESOURCE, delete.stored().metadataOnly(), "uid"));
    }
  }

  /**
   * An object or a namespace may be deleted during a scan, be over its quota, or refuse the write.
   * That must not stop the other writes, and the next scan tries again.
   */
  private void applyOrSkip(ScanPlanner.Action action) {
    try {
      apply(action);
    } catch (ApiException e) {
      int status = ApiException.statusOf(e);
      if (status == 0 || status == 401) {
        throw e;
      }
      if (!Set.of(404, 409, 422).contains(status)
          && !e.hasReason("NamespaceTerminating")
          && !RefusalMessage.isByQuota(e.words())) {
        LOG.warn(
            "Cannot write a result of the scan, and will try again after the next: {}",
            Text.reason(e));
      }
    }
  }
}
