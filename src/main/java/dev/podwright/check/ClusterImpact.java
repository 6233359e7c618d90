package dev.podwright.check;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Stage;
import dev.podwright.files.PolicyFiles;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.ClusterPolicies;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.Catalog;
import dev.podwright.scan.ClusterScan;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Help.Ansi.Style;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code check --cluster}: what some policies would do to the workloads that a cluster has. */
public record ClusterImpact(Terminal terminal, ClusterScan.Result result) {
  /**
   * The cluster's own policies are applied too, since their rewrites and exceptions affect the
   * result. Only the findings of the given ones are reported.
   */
  public static ClusterImpact of(
      Terminal terminal, ClusterScan scan, String namespace, PolicyFiles files) {
    Policies given = files.policies();
    Map<String, Policy> together = new HashMap<>();
    try {
      ClusterPolicies.list(scan.cluster(), Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED))
          .forEach(policy -> together.put(policy.id(), policy));
    } catch (ApiException e) {
      if (ApiException.statusOf(e) != 403) {
        throw e;
      }
      terminal.warn(
          "you may not list the cluster's own policies, so their rewrites and exceptions are left out.");
    }
    given.all().forEach(policy -> together.put(policy.id(), policy));
    files.warnings(together.keySet()).forEach(terminal::warn);
    Set<String> ids = given.ids();
    ClusterScan.Result result =
        scan.run(
            namespace,
            Stage.OFFLINE,
            Policies.of(together.values()),
            (object, decision) ->
                Stream.concat(
                        decision.findings().stream()
                            .filter(
                                finding ->
                                    ids.contains(finding.policy())
                                        || ids.contains(finding.exceptedBy())),
                        decision.changedBy().stream()
                            .filter(
                                policy -> ids.contains(policy) && !decision.object().equals(object))
                            .map(Finding::changeBy))
                    .toList());
    reportSkipped(terminal, namespace, result, scan.reviewer().kinds());
    return new ClusterImpact(terminal, result);
  }

  /** A result for which nothing could be listed would look like a pass, so it is an error. */
  private static void reportSkipped(
      Terminal terminal, String namespace, ClusterScan.Result result, WorkloadKinds kinds) {
    if (result.forbidden().isEmpty()) {
      return;
    }
    String where = namespace.isEmpty() ? "all namespaces" : "namespace " + Text.quote(namespace);
    if (kinds.all().stream()
        .filter(WorkloadKind::isNamespaced)
        .map(WorkloadKind::resource)
        .allMatch(kind -> result.forbidden().contains(kind) || result.absent().contains(kind))) {
      throw new FailureException(
          "You may not list any workloads in " + where + ". Give -n a namespace in which you may.",
          null);
    }
    terminal.warn(
        "skipped these kinds, which you may not list in "
            + where
            + ": "
            + String.join(", ", names(result.forbidden()))
            + ".");
  }

  private static List<String> names(List<Resource> kinds) {
    return kinds.stream().map(Resource::kind).distinct().toList();
  }

  public long denied() {
    return count(Finding.Level.DENY);
  }

  private long count(Finding.Level level) {
    return result.subjects().stream()
        .filter(
            subject -> subject.findings().stream().anyMatch(finding -> finding.level() == level))
        .count();
  }

  public void printText() {
    for (ClusterScan.Subject subject : result.subjects()) {
      terminal
          .out()
          .println(
              terminal.paint(
                  Style.bold,
                  Text.printable(
                      subject.workload().kind()
                          + " "
                          + subject.namespace()
                          + "/"
                          + subject.workload().name())));
      subject.findings().stream()
          .sorted(Comparator.comparing(Finding::level))
          .forEach(
              finding ->
                  terminal
                      .out()
                      .println(
                          "  " + TextReport.label(finding, terminal) + ": " + finding.message()));
    }
    terminal
        .err()
        .println(
            Text.count(result.surveyed(), "workload", "workloads")
                + ": "
                + denied()
                + " would be denied, "
                + count(Finding.Level.CHANGED)
                + " changed, "
                + count(Finding.Level.WARN)
                + " warned about. Nothing in the cluster was changed.");
    if (!result.absent().isEmpty()) {
      terminal
          .err()
          .println(
              "Skipped these kinds, which the cluster does not have: "
                  + String.join(", ", names(result.absent()))
                  + ".");
    }
  }

  public void printJson() {
    ObjectNode report =
        Json.object().put("allowed", denied() == 0).put("surveyed", result.surveyed());
    ObjectNode skipped = report.putObject("skipped");
    skipped.set("forbidden", Json.array(names(result.forbidden())));
    skipped.set("absent", Json.array(names(result.absent())));
    ArrayNode results = report.putArray("results");
    for (ClusterScan.Subject subject : result.subjects()) {
      List<Finding.Level> levels = subject.findings().stream().map(Finding::level).toList();
      results
          .addObject()
          .put("kind", subject.workload().kind())
          .put("namespace", subject.namespace())
          .put("name", subject.workload().name())
          .put("allowed", !levels.contains(Finding.Level.DENY))
          .put("changed", levels.contains(Finding.Level.CHANGED))
          .putArray("findings")
          .addAll(subject.findings().stream().map(Finding::toJson).toList());
    }
    terminal.out().println(report.toPrettyString());
  }
}
