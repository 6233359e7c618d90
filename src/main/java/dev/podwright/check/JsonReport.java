package dev.podwright.check;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.patch.JsonDiff;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code check -o json}. */
public final class JsonReport {
  private JsonReport() {}

  public static ObjectNode of(CheckedManifests checked, boolean explain) {
    Tally tally = checked.tally();
    ObjectNode report =
        Json.object().put("allowed", tally.denied() == 0).set("summary", tally.toJson());
    ArrayNode list = report.putArray("results");
    for (CheckResult result : checked.results()) {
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
      for (Finding finding : decision.findings()) {
        findings.add(finding.toJson().put("source", result.document().locate(finding.field())));
      }
      item.set("changedBy", Json.array(decision.changedBy()));
      if (explain) {
        item.set("explanations", Json.MAPPER.valueToTree(decision.explanations().get()));
      }
      if (!result.nodes().isEmpty()) {
        item.set("nodes", Json.MAPPER.valueToTree(result.nodes()));
      }
      if (decision.allowed()) {
        item.set("patch", JsonDiff.between(result.document().root(), decision.object()));
        item.set("object", decision.object());
      }
    }
    return report;
  }
}
