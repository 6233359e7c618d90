package dev.podwright.bundles.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.text.BadInputException;
import dev.podwright.support.Shell;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.Zip64Mode;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Archives that another tool wrote, honestly or not. */
class BundleTest {
  private static final BundleLimits SMALL = new BundleLimits(1 << 20, 10);
  private static final int FILE = 0100644;

  @TempDir Path folder;

  private record Item(String name, int mode, String text) {}

  private static Item file(String name) {
    return new Item(
        name, name.endsWith("/") ? 040755 : FILE, name.endsWith("/") ? "" : "text of " + name);
  }

  /** Deflated and streamed, so with data descriptors. */
  private static byte[] zip(Zip64Mode zip64, List<Item> items) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var zip = new ZipArchiveOutputStream(bytes)) {
      zip.setUseZip64(zip64);
      zip.setComment("a comment");
      for (Item item : items) {
        var entry =
            new ZipArchiveEntry("unnamed") {
              @Override
              public String getName() {
                return item.name(); // As given: the library would mend some of these.
              }
            };
        entry.setUnixMode(item.mode());
        entry.setTime(1_000_000_000_000L);
        zip.putArchiveEntry(entry);
        zip.write(item.text().getBytes(UTF_8));
        zip.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] zip(Item... items) throws IOException {
    return zip(Zip64Mode.Never, List.of(items));
  }

  private static String digest(byte[] bytes) throws NoSuchAlgorithmException {
    return "sha256:" + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
  }

  private Bundle.Contents extract(byte[] archive, Progress progress) throws Exception {
    return Bundle.extract(
        Files.write(folder.resolve("b.zip"), archive),
        digest(archive),
        folder.resolve("out"),
        SMALL,
        progress);
  }

  private void assertRefused(byte[] archive, String message) throws Exception {
    assertThatThrownBy(() -> extract(archive, Progress.NONE))
        .isInstanceOf(BundleException.class)
        .hasMessageContaining(message);
    assertThat(folder.toFile().list()).containsExactly("b.zip");
    assertThatThrownBy(
            () -> Bundle.verify(folder.resolve("b.zip"), digest(archive), SMALL, Progress.NONE))
        .hasMessageContaining(message);
  }

  /** Sets a field of the archive's last directory header. */
  private static byte[] withField(byte[] archive, int offset, int value) {
    ByteBuffer bytes = ByteBuffer.wrap(archive).order(ByteOrder.LITTLE_ENDIAN);
    int header =
        IntStream.range(0, archive.length - 4)
            .filter(at -> bytes.getInt(at) == Zip.DIRECTORY_HEADER)
            .max()
            .orElseThrow();
    return bytes.putInt(header + offset, value).array();
  }

  @ParameterizedTest
  @EnumSource(names = {"Never", "Always"})
  void extractsWhatOtherToolsWriteWithItsExecutableBits(Zip64Mode zip64) throws Exception {
    String large = new Random(1).ints(30_000).mapToObj(Integer::toString).collect(joining());
    extract(
        zip(
            zip64,
            List.of(
                file("./"),
                file("pkg/"),
                file("./pkg/a"),
                file("void/"),
                new Item("run", 0104700, large))),
        Progress.NONE);
    assertThat(folder.resolve("out").toFile().list())
        .containsExactlyInAnyOrder("pkg", "void", "run");
    assertThat(folder.resolve("out/run")).content().isEqualTo(large);
    assertThat(
            Stream.of("run", "pkg/a")
                .map(name -> Shell.run("ls", "-l", folder + "/out/" + name).ok().substring(0, 10)))
        .containsExactly("-rwxr-xr-x", "-rw-r--r--");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "../evil|could lead out",
        "a/../../evil|could lead out",
        "/evil|absolute",
        "/|absolute",
        "C:/evil|absolute",
        "a\\..\\evil|backslash",
        "a\tb|control character",
        "a//b|empty",
        "good,good|is there twice",
        "good,./good|is there twice",
        "a,a-b,a/b|is both a file and a folder",
        "a/,a|is both a file and a folder",
        "a/|holds no file",
        "1,2,3,4,5,6,7,8,9,10,11|more than 10 files",
        "1/2/3/4/5/6/7/8/9/10/11/x|more than 10 files or folders"
      })
  void refusesBadNames(String names, String message) throws Exception {
    assertRefused(
        zip(Zip64Mode.Never, Stream.of(names.split(",", -1)).map(BundleTest::file).toList()),
        message);
  }

  @ParameterizedTest
  @ValueSource(ints = {0120777, 0010644, 0020644, 0060644, 0140644})
  void refusesLinksAndSpecialFiles(int mode) throws Exception {
    assertRefused(
        zip(file("good"), new Item("odd", mode, "target")),
        "its member \"odd\" is a link or a special file");
  }

  @Test
  void refusesExpansionPastTheLimitsWhetherDeclaredOrNot() throws Exception {
    Item bomb = new Item("bomb", FILE, "0".repeat(2 << 20));
    assertRefused(zip(file("good"), bomb), "expands to more than 1.0 MiB");
    assertRefused(
        withField(zip(file("good"), bomb), 24, 10), "expands past the size that it declares");
    assertRefused(withField(zip(file("a"), file("b")), 42, 0), "overlaps another");
  }

  @Test
  void refusesDamageWithNothingHalfExtracted() throws Exception {
    byte[] good = zip(file("a"), file("b"));
    assertRefused(Arrays.copyOf(good, good.length - 30), "its end is missing");
    assertRefused(new byte[0], "its end is missing");
    assertRefused(withField(good.clone(), 16, 0), "its member \"b\" is damaged");
    assertRefused(withField(good.clone(), 8, 1 | 8 << 16), "is encrypted");
    byte[] renamed = good.clone();
    renamed[Zip.LOCAL_HEADER_BYTES] = 'z';
    assertRefused(renamed, "disagrees with the archive's directory");
    assertThatThrownBy(
            () -> Bundle.verify(folder.resolve("b.zip"), digest(good), SMALL, Progress.NONE))
        .hasMessageContaining("has the digest " + digest(renamed) + ", not " + digest(good));
  }

  @Test
  void anArchiveThatIsRewrittenAfterItsDigestWasTakenIsNotExtracted() throws Exception {
    byte[] archive =
        zip(
            new Item(
                "a",
                FILE,
                new Random(1).ints(60_000).mapToObj(Integer::toString).collect(joining())));
    assertThat(archive.length).isGreaterThan(3 * VerifiedFile.BLOCK_BYTES);
    Progress tamper =
        (done, total) -> {
          try (FileChannel channel =
              FileChannel.open(folder.resolve("b.zip"), StandardOpenOption.WRITE)) {
            if (done == archive.length) {
              channel.write(ByteBuffer.wrap(new byte[8]), VerifiedFile.BLOCK_BYTES + 1);
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    assertThatThrownBy(() -> extract(archive, tamper))
        .hasMessageContaining("changed while it was being read");
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @Test
  void overwritesNothingButClearsWhatAKilledRunLeft() throws Exception {
    Files.createDirectories(folder.resolve("out/" + Extractor.PARTIAL + "1/half"));
    extract(zip(file("a")), Progress.NONE);
    assertThat(folder.resolve("out").toFile().list()).containsExactly("a");
    assertThatThrownBy(() -> extract(zip(new Item("a", FILE, "other")), Progress.NONE))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("is not an empty folder");
    assertThat(folder.resolve("out/a")).content().isEqualTo("text of a");
  }

  /**
   * A damaged archive is refused whole, or extracts to what Commons Compress reads in it. For a
   * longer run, set -Dfuzz.rounds and -Dfuzz.seed.
   */
  @Test
  void fuzz() throws Exception {
    var random = new Random(Long.getLong("fuzz.seed", 1));
    List<Item> items =
        List.of(
            file("a/"),
            file("a/b"),
            file("a/c"),
            file("aa/b"),
            new Item("z", 0100755, "z".repeat(500)));
    List<byte[]> seeds = List.of(zip(Zip64Mode.Never, items), zip(Zip64Mode.Always, items));
    int[] telling = {0, 1, 8, '.', '/', '\\', 'a', 'b', 0x7f, 0x80, 0xff};
    int rounds = Integer.getInteger("fuzz.rounds", 3000);
    int accepted = 0;
    int compared = 0;
    for (int round = 0; round < rounds; round++) {
      byte[] archive = seeds.get(round % 2).clone();
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(archive.length);
        Arrays.fill(
            archive,
            at,
            Math.min(archive.length, at + (1 << random.nextInt(4))),
            (byte)
                (random.nextBoolean()
                    ? telling[random.nextInt(telling.length)]
                    : random.nextInt()));
      }
      try {
        extract(archive, Progress.NONE);
        accepted++;
        compared += matchesAnotherReader(archive) ? 1 : 0;
        PathUtils.deleteDirectory(folder.resolve("out"));
      } catch (BundleException refused) {
        assertThat(refused).hasMessageNotContaining("cannot be read or extracted");
      }
      assertThat(folder.toFile().list()).as("round %d", round).containsExactly("b.zip");
    }
    System.out.println(
        "Of "
            + rounds
            + " damaged archives, "
            + accepted
            + " were accepted, and "
            + compared
            + " of those compared");
    assertThat(compared).isBetween(rounds / 100, rounds / 2);
  }

  /** False when the other reader is the stricter, about a field that does not bear on the files. */
  private boolean matchesAnotherReader(byte[] archive) {
    try (ZipFile other = ZipFile.builder().setByteArray(archive).get()) {
      for (ZipArchiveEntry entry : Collections.list(other.getEntries())) {
        if (!entry.isDirectory()) {
          assertThat(EntryNames.resolve(folder.resolve("out"), entry.getName()))
              .hasBinaryContent(other.getInputStream(entry).readAllBytes());
        }
      }
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
