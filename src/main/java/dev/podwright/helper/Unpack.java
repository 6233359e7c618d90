package dev.podwright.helper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.Text;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.bundles.staging.Unpacker;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Verifies a bundle and extracts it, in a pod's init container. Every such pod waits for it, so it
 * loads no more than the archive code. install.sh gives the arguments.
 */
public final class Unpack {
  /** The controller takes this status as a reason to verify the copy on the claim. */
  private static final int FAILED = 1;

  private Unpack() {}

  /**
   * Takes the claim's mount point and name, or the file from an image and its repository; then the
   * digest, the two limits, the package to make for Ray or "", and a folder for each copy.
   */
  public static void main(String[] arguments) {
    String digest = arguments[2];
    Path origin = Path.of(arguments[0]);
    Optional<String> failure =
        Unpacker.run(
            origin,
            digest,
            new BundleLimits(Long.parseLong(arguments[3]), Integer.parseInt(arguments[4])),
            Stream.of(arguments).skip(6).map(Path::of).toList(),
            Optional.of(arguments[5]).filter(file -> !file.isEmpty()).map(Path::of));
    var out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    out.println(
        "podwright: source bundle "
            + digest
            + (Files.isRegularFile(origin) ? " from " : " on claim ")
            + Text.quote(arguments[1])
            + ": "
            + failure.orElse("verified"));
    System.exit(failure.isPresent() ? FAILED : 0);
  }
}
