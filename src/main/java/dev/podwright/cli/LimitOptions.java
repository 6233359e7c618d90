package dev.podwright.cli;

import dev.podwright.base.text.BadInputException;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.k8s.Quantities;
import java.math.BigDecimal;
import picocli.CommandLine.Option;

/** The options that change a bundle's limits. */
final class LimitOptions {
  @Option(
      names = "--max-size",
      paramLabel = "SIZE",
      description =
          "The largest total size of a bundle's files, such as 200Mi. Default: 1Gi; at most 3Gi.")
  private String maxSize = Long.toString(BundleLimits.DEFAULT.maxBytes());

  @Option(
      names = "--max-files",
      paramLabel = "N",
      description = "The most files in a bundle. Default: 100000; at most 1000000.")
  private int maxFiles = BundleLimits.DEFAULT.maxFiles();

  BundleLimits limits() {
    long bytes = maxBytes();
    if (maxFiles < 1 || maxFiles > BundleLimits.HIGHEST.maxFiles()) {
      throw new BadInputException(
          "--max-files: %s is out of range. Give a number from 1 to %s."
              .formatted(maxFiles, BundleLimits.HIGHEST.maxFiles()));
    }
    return new BundleLimits(bytes, maxFiles);
  }

  private long maxBytes() {
    // Beside Kubernetes' quantities, sizes may be written as Podwright prints them: "200 MiB".
    return Quantities.parse(maxSize.replaceFirst("^([0-9]+) ?([KMG]i)?B?$", "$1$2"))
        .filter(bytes -> bytes.signum() > 0 && bytes.stripTrailingZeros().scale() <= 0)
        .filter(bytes -> bytes.compareTo(BigDecimal.valueOf(BundleLimits.HIGHEST.maxBytes())) <= 0)
        .orElseThrow(
            () ->
                BadInputException.ofValue(
                    "--max-size",
                    maxSize,
                    "is not a size up to 3Gi. Write a whole number of bytes, Ki, Mi or Gi, such as 200Mi."))
        .longValue();
  }
}
