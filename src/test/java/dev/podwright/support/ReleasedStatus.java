package dev.podwright.support;

import dev.podwright.base.json.Json;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/**
 * Objects whose status or annotations were written by the planners of version 0.1.0, at about
 * {@link #TIME}.
 */
public final class ReleasedStatus {
  public static final Instant TIME = Instant.parse("2030-01-01T00:00:00Z");

  private ReleasedStatus() {}

  public static ObjectNode object(String name) {
    return (ObjectNode)
        Json.MAPPER.readTree(
            ReleasedStatus.class.getResourceAsStream("/released-status/" + name + ".json"));
  }
}
