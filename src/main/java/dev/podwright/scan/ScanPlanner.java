package dev.podwright.scan;

import dev.podwright.api.PolicyStatus;
import dev.podwright.bundles.controller.StagingPod;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Statuses;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
   * @param counts by policy, such as {@code ImagePolicy/mcr-only}
   */
  record Plan(Map<String, ScanCounts> counts, List<Action> actions, Instant wakeAt) {}

  sealed interface Action {}

  record SetCounts(Resource resource, String policy, ScanCounts counts) implements Action {}

  record CreateReport(ClusterScan.Subject subject) implements Action {}

  record UpdateReport(ClusterScan.Subject subject) implements Action {}

  record DeleteReport(Reports.Stored stored) implements Action {}

  private ScanPlanner() {}

  static Plan plan(Observed observed) {
    Map<String, ScanCounts> counts = ScanCounts.of(observed.subjects());
    List<Action> actions = new ArrayList<>();
    observed
        .policies()
        .forEach(
            (resource, objects) -> {
              for (JsonNode policy : objects) {
                ScanCounts found =
                    counts.getOrDefault(resource.kind() + "/" + Meta.name(policy), ScanCounts.NONE);
                if (!found.areIn(Statuses.read(policy, PolicyStatus.class))) {
                  actions.add(new SetCounts(resource, Meta.name(policy), found));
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

  /** The findings that are counted. Podwright's staging pods are no user's workload. */
  static List<Finding> countedIn(JsonNode object, List<Finding> findings) {
    return StagingPod.isStagingPod(object)
        ? List.of()
        : findings.stream().filter(finding -> !finding.policy().equals(Finding.BUILT_IN)).toList();
  }

  private static List<Action> planReports(
      List<ClusterScan.Subject> subjects, List<Reports.Stored> reports) {
    Map<String, Reports.Stored> stored = new LinkedHashMap<>();
    reports.forEach(report -> stored.put(report.path(), report));
    List<Action> actions = new ArrayList<>();
    for (ClusterScan.Subject scanned : subjects) {
      var subject =
          new ClusterScan.Subject(
              scanned.namespace(),
              scanned.workload(),
              scanned.findings().stream().filter(ScanCounts::isViolation).toList(),
              scanned.selectedBy());
      if (subject.findings().isEmpty()) {
        continue;
      }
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
}
