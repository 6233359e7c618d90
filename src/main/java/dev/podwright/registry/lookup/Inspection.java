package dev.podwright.registry.lookup;

import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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

  /** Asks a registry, as {@link RegistryClient#inspect} does. */
  public interface Source {
    CompletableFuture<Answer<Inspection>> inspect(
        ImageReference image, List<Credential> credentials);
  }

  /** In bytes, of the largest architecture. */
  public long largestDownload() {
    return builds.stream().mapToLong(Build::bytes).max().orElse(0);
  }
}
