package dev.podwright.nodes.policy;

import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Knows which nodes have the curated images that are meant for them. */
public interface NodeImages {
  /** For an installation that holds no node. */
  NodeImages NONE = node -> List.of();

  /** The names of the CuratedImages that the node still lacks. */
  List<String> missingOn(JsonNode node);

  /** {@code changed} gets a node's name, or "" for all nodes. It must not block. */
  default void start(Consumer<String> changed) {}

  default boolean isSynced() {
    return true;
  }
}
