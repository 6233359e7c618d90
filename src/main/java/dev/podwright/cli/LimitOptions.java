package dev.podwright.cli;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.bundle.archive.BundleLimits;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** The options that change a bundle's limits. */
final class LimitOptions {
  private static final Pattern SIZE = Pattern.compile("([0-9]{1,10}) ?(?:([KMG])iB?|B)?");

  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      description =
          "The most that a bundle's files may hold, such as 200Mi. Default: 1Gi; at most 3Gi.")
  private String maxSize = Long.toString(BundleLimits.DEFAULT.maxBytes());

  @Option(
      names = "--max-files",
      paramLabel = "N",
      description = "The most files in a bundle. Default: 100000; at most 1000000.")
  private int maxFiles = BundleLimits.DEFAULT.maxFiles();

  BundleLimits limits() {
    Matcher size = SIZE.matcher(maxSize);
    double bytes =
        size.matches()
            ? Math.scalb(
                Double.parseDouble(size.group(1)),
                size.group(2) == null ? 0 : 10 * (1 + "KMG".indexOf(size.group(2))))
            : 0;
    if (bytes < 1 || bytes > BundleLimits.HIGHEST.maxBytes()) {
      throw new BadInputException(
          "--max-size: "
              + Text.quote(maxSize)
              + " is not a size up to 3Gi. Write a whole number of bytes, Ki, Mi or Gi, such as 200Mi.");
    }
    if (maxFiles < 1 || maxFiles > BundleLimits.HIGHEST.maxFiles()) {
      throw new BadInputException(
          "--max-files: "
              + maxFiles
              + " is out of range. Give a number from 1 to "
              + BundleLimits.HIGHEST.maxFiles()
              + ".");
    }
    return new BundleLimits((long) bytes, maxFiles);
  }
}
