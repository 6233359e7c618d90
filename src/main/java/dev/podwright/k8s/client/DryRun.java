package dev.podwright.k8s.client;

import dev.podwright.k8s.Meta;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks the API server what it would store. */
public final class DryRun {
  private static final String QUERY = "?fieldValidation=Strict&dryRun=All";

  /** With the five characters that are added, it fits in a label. */
  private static final int MAX_PREFIX_CHARS = 50;

  private DryRun() {}

  /**
   * Creates the object as a dry run; under another name, if its own is taken. It blocks.
   *
   * @throws ApiException when it is refused
   */
  public static ObjectNode create(
      Cluster cluster, String path, JsonNode object, Consumer<String> warnings) {
    try {
      return (ObjectNode) Cluster.await(cluster.create(path + QUERY, object, warnings));
    } catch (ApiException e) {
      if (ApiException.statusOf(e) != 409) {
        throw e;
      }
      String name = Meta.name(object);
      JsonNode renamed = object.deepCopy();
      renamed
          .withObject("/metadata")
          .put("generateName", name.substring(0, Math.min(name.length(), MAX_PREFIX_CHARS)))
          .remove("name");
      return (ObjectNode) Cluster.await(cluster.create(path + QUERY, renamed, warnings));
    }
  }
}
