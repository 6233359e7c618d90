package dev.podwright.bundles.archive;

import java.util.Locale;

/**
 * How much a bundle may hold.
 *
 * @param maxBytes of all files together, as they are when extracted
 * @param maxFiles of files; folders are counted separately, with the same limit
 */
public record BundleLimits(long maxBytes, int maxFiles) {
  public static final BundleLimits DEFAULT = new BundleLimits(1L << 30, 100_000);

  /** With these, every offset in an archive still fits in 32 bits. */
  public static final BundleLimits HIGHEST = new BundleLimits(3L << 30, 1_000_000);

  /**
   * All names are held in memory. This much for each allowed file keeps them within 16 MB by
   * default.
   */
  private static final int NAME_BYTES_PER_FILE = 160;

  long maxNameBytes() {
    return (long) NAME_BYTES_PER_FILE * Math.max(maxFiles, DEFAULT.maxFiles);
  }

  /** The files, and room for each name twice with its headers. */
  long maxArchiveBytes() {
    return maxBytes + maxBytes / 1000 + 4 * maxNameBytes();
  }

  /** Such as "1.5 MiB". */
  public static String format(long bytes) {
    int power = Math.min(3, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT,
            "%.1f %ciB",
            bytes / (double) (1L << (10 * power)),
            "KMG".charAt(power - 1));
  }
}
