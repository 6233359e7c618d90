package dev.podwright.cli;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.YamlWriter;
import dev.podwright.console.Terminal;
import dev.podwright.console.Terminal.Style;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Explanation;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.patch.JsonDiff;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The output formats of {@code check}. */
record CheckReport(
    Terminal terminal, List<Document> documents, List<CheckResult> results, boolean explain) {

  void printDiff() {
    for (CheckResult result : results) {
      String verdict =
          !result.decision().allowed()
              ? terminal.paint(Style.RED, "denied")
              : terminal.paint(
                  Style.GREEN, result.changed() ? "admitted with changes" : "admitted unchanged");
      terminal.out().println(terminal.paint(Style.BOLD, result.title()) + ": " + verdict);
      printFindings(result, terminal, terminal.out());
      result
          .nodes()
          .forEach(
              node ->
                  terminal
                      .out()
                      .println(
                          Text.printable(
                              "  "
                                  + Json.text(node, "replicatedJob")
                                  + "/"
                                  + Json.text(node, "container")
                                  + " runs "
                                  + Json.text(node, "image"))));
      if (result.changed()) {
        DiffPrinter.print(terminal, result.document().root(), result.decision().object());
      }
    }
    printSummary();
  }

  void printJson() {
    ObjectNode report = Json.object().put("allowed", denied() == 0);
    ArrayNode list = report.putArray("results");
    for (CheckResult result : results) {
      Decision decision = result.decision();
      ObjectNode item =
          list.addObject()
              .put("source", result.document().locate(""))
              .put("kind", result.kind())
              .put("namespace", result.namespace())
              .put("name", result.name())
              .put("allowed", decision.allowed())
              .put("changed", result.changed());
      ArrayNode findings = item.putArray("findings");
      decision
          .findings()
          .forEach(
              finding ->
                  findings.add(
                      finding.toJson().put("source", result.document().locate(finding.field()))));
      item.set("changedBy", Json.array(decision.changedBy()));
      if (explain) {
        item.set("explanations", Json.MAPPER.valueToTree(decision.explanations().get()));
      }
      if (!result.nodes().isEmpty()) {
        item.putArray("nodes").addAll(result.nodes());
      }
      if (decision.allowed()) {
        item.set("patch", JsonDiff.between(result.document().root(), decision.object()));
        item.set("object", decision.object());
      }
    }
    terminal.out().println(report.toPrettyString());
  }

  /** Denied workloads are left out. A document that nothing changed is given back as written. */
  void printYaml() {
    IdentityHashMap<JsonNode, CheckResult> byObject = new IdentityHashMap<>();
    results.forEach(result -> byObject.put(result.document().root(), result));
    for (Document document : documents) {
      admitted(document.root(), byObject)
          .ifPresent(
              admitted -> {
                String text =
                    admitted.equals(document.root()) && !document.text().isEmpty()
                        ? document.text()
                        : YamlWriter.write(admitted);
                terminal.out().print("---\n" + text + (text.endsWith("\n") ? "" : "\n"));
              });
    }
    for (CheckResult result : results) {
      if (explain || !result.decision().findings().isEmpty()) {
        terminal
            .err()
            .println(
                result.title() + (result.decision().allowed() ? ":" : ": denied, and left out"));
        printFindings(result, terminal.withColour(false), terminal.err());
      }
    }
  }

  private static Optional<JsonNode> admitted(
      JsonNode node, IdentityHashMap<JsonNode, CheckResult> byObject) {
    CheckResult result = byObject.get(node);
    if (result != null) {
      return result.decision().allowed()
          ? Optional.of(result.decision().object())
          : Optional.empty();
    }
    if (!Document.isList(node) || node.path("items").isNull()) {
      return Optional.of(node);
    }
    ObjectNode list =
        node instanceof ObjectNode written
            ? Json.object().setAll(written)
            : Json.object().put("apiVersion", "v1").put("kind", "List");
    ArrayNode items = list.putArray("items");
    (node.isArray() ? node : node.path("items"))
        .forEach(item -> admitted(item, byObject).ifPresent(items::add));
    return Optional.of(list);
  }

  static String label(Finding finding, Terminal terminal) {
    return switch (finding.level()) {
      case DENY -> terminal.paint(Style.RED, "denied");
      case WARN -> terminal.paint(Style.YELLOW, "warning");
      case CHANGED -> terminal.paint(Style.GREEN, "changed");
      case AUDIT, EXCEPTED, NOT_CHECKED ->
          terminal.paint(
              Style.DIM, finding.level().name().toLowerCase(Locale.ROOT).replace('_', ' '));
    };
  }

  private void printFindings(CheckResult result, Terminal terminal, PrintStream to) {
    result.decision().findings().stream()
        .sorted(Comparator.comparing(Finding::level))
        .forEach(
            finding ->
                to.println(
                    "  "
                        + label(finding, terminal)
                        + ": "
                        + result.document().locate(finding.field())
                        + ": "
                        + finding.message()));
    List<Explanation> explanations = explain ? result.decision().explanations().get() : List.of();
    boolean several = explanations.stream().map(Explanation::template).distinct().count() > 1;
    explanations.forEach(
        why ->
            to.println(
                Text.printable(
                    "  "
                        + why.policy()
                        + (why.applied() ? " applied" : " did not apply")
                        + (several ? " to " + why.template() : "")
                        + ": "
                        + why.reason()
                        + ".")));
  }

  private void printSummary() {
    long others =
        documents.stream().mapToLong(document -> document.objects().size()).sum() - results.size();
    terminal
        .err()
        .println(
            Text.count(results.size(), "workload", "workloads")
                + ": "
                + denied()
                + " denied, "
                + results.stream().filter(CheckResult::changed).count()
                + " changed."
                + (others == 0
                    ? ""
                    : " "
                        + Text.count(others, "other object was", "other objects were")
                        + " not reviewed."));
  }

  long denied() {
    return results.stream().filter(result -> !result.decision().allowed()).count();
  }
}
