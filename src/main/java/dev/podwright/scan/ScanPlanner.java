package dev.podwright.scan;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.PolicyStatus;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Statuses;
import dev.podwright.reconcile.ManagedObjects;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/**
 * Decides what a finished scan must write, and when the next is due. It reads no clock and writes
 * nothing.
 */
final class ScanPlanner {
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(30);

  /**
   * The pause after a scan is this many times its length, so a large cluster is scanned less often.
   */
  private static final int PAUSE_FACTOR = 20;

  /**
   * What the scan found, and what is stored.
   *
   * @param policies the objects whose status holds a count of violations
   * @param reports Podwright's Reports; empty when the cluster has no CRD for them
   */
  record Observed(
      List<ClusterScan.Subject> subjects,
      Map<Resource, List<JsonNode>> policies,
      Optional<List<Reports.Stored>> reports,
      Instant started,
      Instant ended) {}

  /**
   * The writes that bring the cluster up to date.
   *
   * @param violations by policy, such as {@code ImagePolicy/mcr-only}
   */
  record Plan(Map<String, Long> violations, List<Action> actions, Instant wakeAt) {}

  sealed interface Action {}

  record SetViolations(Resource resource, String policy, long count) implements Action {}

  record CreateReport(ClusterScan.Subject subject) implements Action {}

  record UpdateReport(ClusterScan.Subject subject) implements Action {}

  record DeleteReport(Reports.Stored stored) implements Action {}

  private ScanPlanner() {}

  static Plan plan(Observed observed) {
    Map<String, Long> counts = counts(observed.subjects());
    List<Action> actions = new ArrayList<>();
    observed
        .policies()
        .forEach(
            (resource, objects) -> {
              for (JsonNode policy : objects) {
                long count = counts.getOrDefault(resource.kind() + "/" + Meta.name(policy), 0L);
                if (requireNonNullElse(Statuses.read(policy, PolicyStatus.class).violations(), -1)
                    != count) {
                  actions.add(new SetViolations(resource, Meta.name(policy), count));
                }
              }
            });
    observed
        .reports()
        .ifPresent(stored -> actions.addAll(planReports(observed.subjects(), stored)));
    Duration pause =
        Duration.between(observed.started(), observed.ended()).multipliedBy(PAUSE_FACTOR);
    return new Plan(
        counts, actions, observed.ended().plus(Collections.max(List.of(SHORTEST_PAUSE, pause))));
  }

  /** The findings that count as violations. Podwright's staging pods are no user's workload. */
  static List<Finding> violationsIn(JsonNode object, List<Finding> findings) {
    return ManagedObjects.isStagingPod(object)
        ? List.of()
        : findings.stream()
            .filter(
                finding ->
                    finding.level() != Finding.Level.NOT_CHECKED
                        && !finding.policy().equals(Finding.BUILT_IN))
            .toList();
  }

  private static List<Action> planReports(
      List<ClusterScan.Subject> subjects, List<Reports.Stored> reports) {
    Map<String, Reports.Stored> stored = new LinkedHashMap<>();
    reports.forEach(report -> stored.put(report.path(), report));
    List<Action> actions = new ArrayList<>();
    for (ClusterScan.Subject subject : subjects) {
      Reports.Stored wanted = Reports.Stored.of(Reports.of(subject));
      Reports.Stored earlier = stored.remove(wanted.path());
      if (earlier == null) {
        actions.add(new CreateReport(subject));
      } else if (!earlier.content().equals(wanted.content())) {
        actions.add(new UpdateReport(subject));
      }
    }
    stored.values().forEach(stale -> actions.add(new DeleteReport(stale)));
    return actions;
  }

  /** By policy, the workloads that break it; for an exception, those that use it. */
  private static Map<String, Long> counts(List<ClusterScan.Subject> subjects) {
    return subjects.stream()
        .flatMap(
            subject ->
                subject.findings().stream()
                    .map(
                        finding ->
                            finding.exceptedBy().isEmpty()
                                ? finding.policy()
                                : finding.exceptedBy())
                    .distinct())
        .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
  }
}
