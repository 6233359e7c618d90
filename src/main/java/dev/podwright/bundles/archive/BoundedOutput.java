package dev.podwright.bundles.archive;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Keeps a source that never ends from filling a disk. */
public final class BoundedOutput extends FilterOutputStream {
  private final BundleLimits limits;
  private long written;

  public BoundedOutput(OutputStream out, BundleLimits limits) {
    super(out);
    this.limits = limits;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    written += length;
    if (written > limits.maxArchiveBytes()) {
      throw new ClaimDirectory.OtherBytesException(
          "are more than the "
              + BundleLimits.format(limits.maxBytes())
              + " that a bundle may hold");
    }
    out.write(bytes, offset, length);
  }
}
