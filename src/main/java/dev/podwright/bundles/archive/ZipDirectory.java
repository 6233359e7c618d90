package dev.podwright.bundles.archive;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * An archive's central directory, with every name, type and size checked. Only here does a zip keep
 * its members' modes.
 *
 * @param entries its files, in the order in which they lie in the archive
 * @param folders those that have entries of their own
 * @param start where the directory begins, and so where the members' data must end
 */
record ZipDirectory(List<Entry> entries, List<String> folders, long start) {
  private static final int ENCRYPTED = 1;
  private static final int ZIP64_EXTRA = 1;
  private static final int MAX_COMMENT_BYTES = 0xffff;

  /** A file, and where its local header is. */
  record Entry(BundleEntry member, int method, long storedSize, int checksum, long offset) {}

  private record End(long count, long start) {}

  static ZipDirectory read(VerifiedFile file, BundleLimits limits) throws IOException {
    End end = readEnd(file);
    if (end.count() < 0 || end.count() > 2L * limits.maxFiles()) {
      throw tooMany(limits);
    }
    List<Entry> entries = new ArrayList<>();
    List<String> folders = new ArrayList<>();
    long position = end.start();
    long bytes = 0;
    long nameBytes = 0;
    for (long i = 0; i < end.count(); i++) {
      ByteBuffer header = file.read(position, Zip.DIRECTORY_HEADER_BYTES);
      if (header.getInt(0) != Zip.DIRECTORY_HEADER) {
        throw BundleException.corrupt("its directory is damaged");
      }
      int nameLength = unsignedShort(header, 28);
      int extraLength = unsignedShort(header, 30);
      position += Zip.DIRECTORY_HEADER_BYTES;
      String written =
          EntryNames.decode(file.read(position, nameLength).array())
              .orElseThrow(() -> BundleException.corrupt("a member's name is not UTF-8"));
      Entry entry = entry(header, written, file.read(position + nameLength, extraLength));
      position += nameLength + extraLength + unsignedShort(header, 32);

      nameBytes += nameLength;
      if (entry.member().size() > limits.maxBytes() - bytes) {
        throw new BundleException(
            "expands to more than "
                + BundleLimits.format(limits.maxBytes())
                + ". Pack less, or raise --max-size.");
      }
      bytes += entry.member().size();
      if (!written.endsWith("/")) {
        entries.add(entry);
      } else if (!entry.member().name().isEmpty()) {
        folders.add(entry.member().name());
      }
      if (entries.size() > limits.maxFiles() || nameBytes > limits.maxNameBytes()) {
        throw tooMany(limits);
      }
    }
    // Some tools find members by their signatures, and ignore the count. They must not see members
    // that are not checked here.
    if (file.read(position, Integer.BYTES).getInt() == Zip.DIRECTORY_HEADER || entries.isEmpty()) {
      throw BundleException.corrupt(
          entries.isEmpty() ? "it holds no file" : "its directory is longer than it says");
    }
    checkNames(entries, folders, limits);
    entries.sort(Comparator.comparingLong(Entry::offset));
    return new ZipDirectory(entries, folders, end.start());
  }

  /** Without the "./" that some tools put first, and without a folder's final slash. */
  static String normalise(String written) {
    String name = written.startsWith("./") ? written.substring(2) : written;
    return name.length() > 1 && name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
  }

  private static Entry entry(ByteBuffer header, String written, ByteBuffer extra) {
    String name = normalise(written);
    Optional<String> fault = EntryNames.fault(name);
    if (fault.isPresent() && !written.equals("./")) {
      throw BundleException.member(written, fault.get());
    }
    int mode = header.getInt(38) >>> 16;
    int type = mode & Zip.TYPE_MASK;
    if (type != 0 && type != (written.endsWith("/") ? Zip.TYPE_FOLDER : Zip.TYPE_FILE)) {
      throw BundleException.member(written, "is a link or a special file");
    }
    int method = unsignedShort(header, 10);
    if ((header.getShort(8) & ENCRYPTED) != 0 || (method != Zip.STORED && method != Zip.DEFLATED)) {
      throw BundleException.member(
          written, "is encrypted, or compressed with something other than deflate");
    }
    ByteBuffer wide = zip64Field(extra);
    long size = widened(header, 24, wide);
    long storedSize = widened(header, 20, wide);
    return new Entry(
        new BundleEntry(name, size, (mode & 0111) != 0),
        method,
        storedSize,
        header.getInt(16),
        widened(header, 42, wide));
  }

  /** Refuses names that are there twice, or that are both a file and a folder. */
  private static void checkNames(List<Entry> entries, List<String> folders, BundleLimits limits) {
    // With the slash sorted first, a folder's contents come right after the folder's own name.
    List<String> keys = new ArrayList<>();
    entries.forEach(entry -> keys.add(entry.member().name().replace('/', '\0')));
    folders.forEach(folder -> keys.add(folder.replace('/', '\0') + '\0'));
    Collections.sort(keys);
    String previous = "";
    long distinctFolders = 0;
    for (String key : keys) {
      if (key.equals(previous) || (!previous.isEmpty() && key.startsWith(previous + '\0'))) {
        throw BundleException.member(
            previous.replace('\0', '/'),
            key.equals(previous) ? "is there twice" : "is both a file and a folder");
      }
      int shared = Arrays.mismatch(previous.toCharArray(), key.toCharArray());
      distinctFolders += key.chars().skip(shared).filter(c -> c == '\0').count();
      previous = key;
    }
    if (distinctFolders > limits.maxFiles()) {
      throw tooMany(limits);
    }
  }

  private static End readEnd(VerifiedFile file) throws IOException {
    int length = (int) Math.min(file.size(), Zip.END_BYTES + MAX_COMMENT_BYTES);
    long tailStart = file.size() - length;
    ByteBuffer tail = file.read(tailStart, length);
    int at = length - Zip.END_BYTES;
    while (at >= 0 && tail.getInt(at) != Zip.END) {
      at--;
    }
    if (at < 0 || at + Zip.END_BYTES + unsignedShort(tail, at + 20) != length) {
      throw BundleException.corrupt("its end is missing or damaged");
    }
    if (tailStart + at >= Zip.END64_LOCATOR_BYTES) {
      ByteBuffer locator =
          file.read(tailStart + at - Zip.END64_LOCATOR_BYTES, Zip.END64_LOCATOR_BYTES);
      if (locator.getInt(0) == Zip.END64_LOCATOR) {
        ByteBuffer end = file.read(locator.getLong(8), Zip.END64_BYTES);
        if (end.getInt(0) != Zip.END64) {
          throw BundleException.corrupt("its Zip64 end is damaged");
        }
        return new End(end.getLong(32), end.getLong(48));
      }
    }
    return new End(unsignedShort(tail, at + 10), Integer.toUnsignedLong(tail.getInt(at + 16)));
  }

  /** The data of the Zip64 extra field; empty when there is none. */
  private static ByteBuffer zip64Field(ByteBuffer extra) {
    for (int at = 0; at + 4 <= extra.limit(); at += 4 + unsignedShort(extra, at + 2)) {
      if (unsignedShort(extra, at) == ZIP64_EXTRA) {
        return extra
            .limit(Math.min(extra.limit(), at + 4 + unsignedShort(extra, at + 2)))
            .position(at + 4);
      }
    }
    return extra.limit(0);
  }

  /** A 32-bit field, or the next value of the Zip64 field when it points there. */
  private static long widened(ByteBuffer header, int at, ByteBuffer zip64) {
    long value = Integer.toUnsignedLong(header.getInt(at));
    if (value == Zip.SEE_ZIP64) {
      value = zip64.remaining() < Long.BYTES ? -1 : zip64.getLong();
    }
    if (value < 0) {
      throw BundleException.corrupt("a Zip64 field is damaged");
    }
    return value;
  }

  static int unsignedShort(ByteBuffer bytes, int at) {
    return Short.toUnsignedInt(bytes.getShort(at));
  }

  private static BundleException tooMany(BundleLimits limits) {
    return new BundleException(
        "holds more than %s files or folders, or more than %s of names. Pack less, or raise --max-files."
            .formatted(limits.maxFiles(), BundleLimits.format(limits.maxNameBytes())));
  }
}
