package dev.podwright.webhook;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.Mode;
import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells whoever saves a policy as Enforce what the last background scan says that it will stop. */
final class EnforceWarning {
  private static final String LIST = "`podwright check --cluster --lookup -p FILE` lists them.";

  private EnforceWarning() {}

  /** {@code stored} is the policy before this update. */
  static Optional<Problem> of(Policy saved, JsonNode object, JsonNode stored) {
    if (saved.header().mode() != Mode.Enforce
        || saved.header().type().has(PolicyType.Trait.HAS_CONTROLLER)) {
      return Optional.empty();
    }
    PolicyStatus status = Statuses.read(stored, PolicyStatus.class);
    boolean wasEnforced =
        Set.of("", Mode.Enforce.name()).contains(Json.text(stored, "spec", "mode"));
    boolean sameRules = rules(object).equals(rules(stored));
    int denied = requireNonNullElse(status.wouldDeny(), 0);
    int unknown = wasEnforced ? 0 : requireNonNullElse(status.notChecked(), 0);
    if (denied + unknown > 0) {
      return warning(
          "by the last scan"
              + (sameRules ? ", " : ", which did not have this edit, ")
              + Text.count(denied, "running workload", "running workloads")
              + " could no longer replace "
              + (denied == 1 ? "its pods" : "their pods")
              + (unknown == 0 ? "" : ", and " + unknown + " could not be checked")
              + ".");
    }
    return wasEnforced || (sameRules && status.wouldDeny() != null)
        ? Optional.empty()
        : warning(
            "no scan has judged these rules, so running workloads may be unable to replace their pods.");
  }

  private static Optional<Problem> warning(String finding) {
    return Optional.of(new Problem("spec.mode", "is Enforce, and " + finding + " " + LIST));
  }

  private static JsonNode rules(JsonNode policy) {
    return policy.path("spec").deepCopy() instanceof ObjectNode spec
        ? spec.without(List.of("mode", "message"))
        : policy.path("spec");
  }
}
