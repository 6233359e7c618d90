package dev.podwright.bundles.client;

import dev.podwright.base.text.FailureException;
import dev.podwright.bundles.archive.BundleException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A folder that keeps a copy of the source from the machine's other users. Closing empties it. */
public final class TemporaryFolder implements AutoCloseable {
  private final Path folder;

  public TemporaryFolder() {
    try {
      folder = Files.createTempDirectory("podwright-");
    } catch (IOException e) {
      throw failure(e);
    }
    Stream.of(folder, archive(), layer()).map(Path::toFile).forEach(File::deleteOnExit);
  }

  public Path archive() {
    return folder.resolve("source.zip");
  }

  public Path layer() {
    return folder.resolve("layer.tar");
  }

  static FailureException failure(IOException error) {
    return new FailureException(
        "Cannot write a temporary file: "
            + BundleException.reason(error)
            + ". Check the free space.",
        error);
  }

  @Override
  public void close() {
    Stream.of(archive(), layer()).map(Path::toFile).forEach(File::delete);
  }
}
