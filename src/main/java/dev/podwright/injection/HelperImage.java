package dev.podwright.injection;

import dev.podwright.base.json.Json;
import tools.jackson.databind.node.ObjectNode;

/**
 * Podwright's own image, which the containers that it injects run.
 *
 * @param maxBundleBytes the most that it extracts from a bundle
 */
public record HelperImage(String image, long maxBundleBytes, int maxBundleFiles) {
  /** The user and the group of the image. */
  public static final int USER = 65_532;

  /** A container's part of the restricted Pod Security level. */
  public static ObjectNode securityContext() {
    ObjectNode context = Json.object().put("allowPrivilegeEscalation", false);
    context.putObject("capabilities").putArray("drop").add("ALL");
    return context.put("readOnlyRootFilesystem", true).put("runAsNonRoot", true);
  }
}
