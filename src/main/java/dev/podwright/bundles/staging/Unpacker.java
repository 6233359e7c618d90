package dev.podwright.bundles.staging;

import dev.podwright.bundles.archive.Bundle;
import dev.podwright.bundles.archive.BundleException;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.bundles.archive.ClaimDirectory;
import dev.podwright.bundles.archive.Progress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Verifies a bundle and extracts it. A pod's start waits for this, so it uses only the archive
 * code.
 */
public final class Unpacker {
  private Unpacker() {}

  /** Returns what went wrong. {@code origin} is the archive, or the mount point of its claim. */
  public static Optional<String> run(
      Path origin,
      String digest,
      BundleLimits limits,
      List<Path> folders,
      Optional<Path> rayPackage) {
    Path archive = Files.isRegularFile(origin) ? origin : new ClaimDirectory(origin).file(digest);
    if (!Files.isRegularFile(archive)) {
      return Optional.of(
          Files.isExecutable(origin)
              ? "is missing: there is no "
                  + ClaimDirectory.pathOf(digest)
                  + ". Stage it with `podwright bundle push`."
              : "cannot be read, as this pod's user may not enter the volume. Set the pod's runAsUser or fsGroup.");
    }
    try {
      for (Path folder : folders) {

        // Ray drops a package's lone top folder. Given one to drop, it leaves the bundle's own
        // alone.
        if (rayPackage.isPresent() && folder.equals(folders.get(0))) {
          Bundle.extractAndWrap(archive, digest, folder, limits, rayPackage.get());
        } else {
          Bundle.extract(archive, digest, folder, limits, Progress.NONE);
        }
      }
      return Optional.empty();
    } catch (BundleException e) {
      return Optional.of(e.problem());
    } catch (OutOfMemoryError e) {
      return Optional.of(
          "has more files than can be verified within this container's memory. Raise the container's memory limit to 256Mi.");
    }
  }
}
