package dev.podwright.bundles.client;

import dev.podwright.base.text.FailureException;
import dev.podwright.bundles.archive.BundleException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A folder that keeps a copy of the source from the machine's other users. Closing empties it. */
public final class TemporaryFolder implements AutoCloseable {
  private final Path folder;
  private final List<File> files = new ArrayList<>();

  public TemporaryFolder() {
    try {
      folder = Files.createTempDirectory("podwright-");
    } catch (IOException e) {
      throw failure(e);
    }
    folder.toFile().deleteOnExit();
  }

  public Path file(String name) {
    Path file = folder.resolve(name);
    file.toFile().deleteOnExit();
    files.add(file.toFile());
    return file;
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
    files.forEach(File::delete);
  }
}
