package dev.podwright.k8s;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import tools.jackson.databind.JsonNode;

/** Why something failed or waits, as a status gives it: a reason in one word, and a message. */
public record Cause(String reason, String message) {
  public static Cause of(JsonNode state) {
    return new Cause(Json.text(state, "reason"), Meta.message(state));
  }

  @Override
  public String toString() {
    return Text.printable(reason) + ": " + message;
  }
}
