package dev.podwright.bundles.archive;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The zip format's numbers, from PKWARE's APPNOTE. */
final class Zip {
  static final int LOCAL_HEADER = 0x04034b50;
  static final int DIRECTORY_HEADER = 0x02014b50;
  static final int END = 0x06054b50;
  static final int END64 = 0x06064b50;
  static final int END64_LOCATOR = 0x07064b50;

  static final int LOCAL_HEADER_BYTES = 30;
  static final int DIRECTORY_HEADER_BYTES = 46;
  static final int END_BYTES = 22;
  static final int END64_BYTES = 56;
  static final int END64_LOCATOR_BYTES = 20;

  static final int STORED = 0;
  static final int DEFLATED = 8;

  /** In a field of either width, this says that the value is in a Zip64 record. */
  static final int SEE_ZIP64_SHORT = 0xffff;

  static final long SEE_ZIP64 = 0xffffffffL;

  /** The file type bits of a Unix mode. */
  static final int TYPE_MASK = 0170000;

  static final int TYPE_FILE = 0100000;
  static final int TYPE_FOLDER = 0040000;

  private Zip() {}

  static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
