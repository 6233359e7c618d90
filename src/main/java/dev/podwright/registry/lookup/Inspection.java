package dev.podwright.registry.lookup;

import dev.podwright.engine.ImageCommands;
import java.util.List;

/**
 * What a registry holds under a name at this moment.
 *
 * @param digest of the index, when the image has one
 */
public record Inspection(String digest, List<Build> builds) {
  /**
   * The image for one architecture.
   *
   * @param bytes what a node downloads
   */
  public record Build(
      String architecture, ImageCommands.Command command, String user, long bytes) {}
}
