package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import io.fabric8.zjsonpatch.JsonPatch;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies a JSON Patch, of RFC 6902, within limits on its length and on what it may grow to. */
public final class BoundedJsonPatch {
  private static final int MAX_OPERATIONS = 1000;

  private BoundedJsonPatch() {}

  /**
   * Returns a patched copy. Its copy and move operations may carry {@code maxCopiedBytes} in all.
   */
  public static JsonNode apply(ObjectNode stored, JsonNode patch, int maxCopiedBytes) {
    if (!patch.isArray() || patch.size() > MAX_OPERATIONS) {
      throw new InvalidPatchException(
          InvalidPatchException.Reason.MALFORMED,
          "A JSON patch must be a list of at most " + MAX_OPERATIONS + " operations.");
    }
    JsonNode result = stored;
    long copied = 0;
    for (int i = 0; i < patch.size(); i++) {
      JsonNode operation = patch.get(i);
      try {
        // Copies of copies double the object with each step, and moves can nest it without end.
        if (operation.has("from")) {
          copied += result.at(Json.text(operation, "from")).toString().length();
        }
        if (copied <= maxCopiedBytes) {
          result = JsonPatch.apply(Json.MAPPER.createArrayNode().add(operation), result);
        }
      } catch (RuntimeException e) {
        throw new InvalidPatchException(
            InvalidPatchException.Reason.DOES_NOT_APPLY,
            "Operation %s of the JSON patch does not apply: %s. Compare its path with `kubectl get -o json`."
                .formatted(i + 1, Text.reason(e)));
      }
      if (copied > maxCopiedBytes
          || Json.text(operation, "path").chars().filter(c -> c == '/').count() > Json.MAX_DEPTH) {
        throw new InvalidPatchException(
            InvalidPatchException.Reason.TOO_LARGE,
            "The JSON patch copies too much, or reaches too deep. Send the values themselves.");
      }
    }
    return result.deepCopy();
  }
}
