package dev.podwright.support;

import dev.podwright.base.json.Json;
import java.time.Instant;
import tools.jackson.databind.node.ObjectNode;

/**
 * Objects, statuses and annotations that the controllers of a released version wrote, at about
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
