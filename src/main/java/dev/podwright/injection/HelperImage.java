package dev.podwright.injection;

import dev.podwright.image.ImageReference;
import dev.podwright.k8s.OwnPod;
import dev.podwright.workload.Container;
import java.util.List;
import java.util.stream.Stream;

/**
 * Podwright's own image, which the containers that it injects run.
 *
 * @param maxBundleBytes the most that it extracts from a bundle
 * @param namesUser whether the controller's pods name {@link OwnPod#USER}. OpenShift assigns its
 *     own
 */
public record HelperImage(
    String image, long maxBundleBytes, int maxBundleFiles, boolean namesUser) {
  public static final List<String> STAGING_COMMAND = command("Staging");

  public HelperImage(String image, long maxBundleBytes, int maxBundleFiles) {
    this(image, maxBundleBytes, maxBundleFiles, true);
  }

  public HelperImage withUserUnset() {
    return new HelperImage(image, maxBundleBytes, maxBundleFiles, false);
  }

  /** Runs one of the main classes in {@code dev.podwright.helper}. */
  public static List<String> command(String mainClass, String... arguments) {
    return Stream.concat(
            Stream.of(
                "/opt/podwright/java/bin/java",
                "@/opt/podwright/jvm.options",
                "-cp",
                "@/opt/podwright/classpath",
                "dev.podwright.helper." + mainClass),
            Stream.of(arguments))
        .toList();
  }

  /**
   * Whether the container is that of a staging pod. During an upgrade, the controller may know
   * another version of the image.
   */
  public boolean stagesIn(Container container) {
    return container.command().equals(STAGING_COMMAND)
        && ImageReference.tryParse(container.image().value())
            .filter(found -> found.isOfSameRepository(ImageReference.parse(image)))
            .isPresent();
  }
}
