package dev.podwright.webhook;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The violations of a denial, as the causes of its Status. The API server passes them on to its
 * client unchanged. kubectl prints causes only for the reason Invalid, which no denial has.
 */
public final class DenialCauses {
  private static final String REASON = "PodwrightViolation";

  /** As many as the audit log keeps of one verdict. */
  private static final int MAX_CAUSES = 50;

  private DenialCauses() {}

  /** A client that shows each cause as "field: message" shows the denial's own lines. */
  static void write(ObjectNode status, List<Finding> violations) {
    ArrayNode causes = status.withArray("/details/causes");
    for (Finding violation : violations.subList(0, Math.min(MAX_CAUSES, violations.size()))) {
      causes
          .addObject()
          .put("reason", REASON)
          .put("field", violation.policy())
          .put("message", violation.detail());
    }
  }

  /** Empty unless the Status is a denial by Podwright's webhook. */
  public static List<Finding> read(JsonNode status) {
    return status
        .at("/details/causes")
        .valueStream()
        .filter(cause -> Json.text(cause, "reason").equals(REASON))
        .map(
            cause ->
                Finding.denial(Finding.Reason.VIOLATION, Json.text(cause, "field"))
                    // A finding adds its own full stop.
                    .saying(Json.text(cause, "message").replaceFirst("\\.$", "")))
        .toList();
  }
}
