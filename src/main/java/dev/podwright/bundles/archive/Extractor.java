package dev.podwright.bundles.archive;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Extracts into a hidden folder, and moves the result up only when all of it has passed. The hidden
 * folder is inside the destination, which may be a mount point.
 */
final class Extractor {
  /** Begins the name of whatever is still being written. */
  static final String PARTIAL = ".podwright-partial-";

  private static final Set<PosixFilePermission> PLAIN =
      PosixFilePermissions.fromString("rw-r--r--");
  private static final Set<PosixFilePermission> EXECUTABLE =
      PosixFilePermissions.fromString("rwxr-xr-x");

  private Extractor() {}

  static void extract(Bundle bundle, Path folder) throws IOException {
    boolean existed = Files.exists(folder);
    List<Path> leftovers = existed && Files.isDirectory(folder) ? list(folder) : List.of();
    if ((existed && !Files.isDirectory(folder))
        || !leftovers.stream()
            .allMatch(path -> path.getFileName().toString().startsWith(PARTIAL))) {
      throw new BadInputException(
          Text.printable(folder.toString())
              + ": is not an empty folder. Name one that is empty or absent, so that nothing is overwritten.");
    }
    for (Path leftover : leftovers) {
      deleteTree(leftover); // From a run that was killed.
    }
    Path partial = Files.createTempDirectory(Files.createDirectories(folder), PARTIAL);
    boolean done = false;
    try {
      for (String name : bundle.folders()) {
        createFolder(EntryNames.resolve(partial, name));
      }
      bundle.copyTo(
          member -> {
            Path file = EntryNames.resolve(partial, member.name());
            createFolder(requireNonNull(file.getParent()));
            Files.setPosixFilePermissions(
                Files.createFile(file), member.executable() ? EXECUTABLE : PLAIN);
            return Files.newOutputStream(file, StandardOpenOption.WRITE);
          });
      for (Path top : list(partial)) {
        Files.move(top, folder.resolve(top.getFileName()));
      }
      done = true;
    } finally {
      deleteTree(partial);
      if (!done && !existed) {
        var unused = folder.toFile().delete();
      }
    }
  }

  /** Modes are set outright, since whoever runs the code may be another user with another umask. */
  static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(requireNonNull(folder.getParent()));
      Files.createDirectories(folder);
      try {
        Files.setPosixFilePermissions(folder, EXECUTABLE);
      } catch (FileSystemException e) {
        // A file share may have one mode for everything, and refuse to change it.
      }
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }

  private static void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (Path entry : list(path)) {
        deleteTree(entry);
      }
    }
    Files.delete(path);
  }
}
