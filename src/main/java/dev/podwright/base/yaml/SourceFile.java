package dev.podwright.base.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A file's text, decoded and with plain line ends. */
public record SourceFile(String name, String text) {
  public static final int MAX_BYTES = 32 << 20;
  static final int MAX_FILES = 10_000;

  private static final Pattern MANIFEST = Pattern.compile("(?i:.*\\.(ya?ml|json))|Kustomization");

  /**
   * Files that were joined with {@code cat} have a byte order mark at the start of each part.
   * Anywhere else, kubectl takes it for a character.
   */
  private static final Pattern BYTE_ORDER_MARK =
      Pattern.compile(
          "(?md)\\A\\uFEFF++|^\\uFEFF++(?=---[ \\t]*+(?:#|$)|[{\\[])|(^---.*+\\n)\\uFEFF++(?=#|$|apiVersion:|kind:)");

  /** The file, or every YAML and JSON file under the folder, in order of name. */
  public static List<SourceFile> readAll(Path path) {
    return (Files.isDirectory(path) ? manifestsUnder(path) : List.of(path))
        .stream().map(SourceFile::read).toList();
  }

  /** The files of several paths, each only once. */
  public static List<SourceFile> joined(List<List<SourceFile>> byPath) {
    return byPath.stream().flatMap(List::stream).distinct().toList();
  }

  public static SourceFile read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(file.toString(), in);
    } catch (IOException e) {
      throw unreadable(file.toString(), e);
    }
  }

  public static SourceFile read(String name, InputStream in) {
    try {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new BadInputException(
            name + ": is larger than " + (MAX_BYTES >> 20) + " MiB. Split it into several files.");
      }
      return new SourceFile(
          Text.printable(name),
          withoutByteOrderMarks(decode(name, bytes).replace("\r\n", "\n").replace('\r', '\n')));
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  /** Kustomize's own file needs no kind, and is no object. */
  public boolean isKustomization() {
    return name.matches("(.*[/\\\\])?(kustomization\\.ya?ml|Kustomization)");
  }

  /** Every document that is not empty. */
  public List<Document> documents() {
    if (!looksLikeJson()) {
      return YamlReader.read(this);
    }
    try {
      return JsonReader.read(this, true);
    } catch (BadInputException notJson) {
      // YAML can start with a brace too.
      try {
        return YamlReader.read(this);
      } catch (BadInputException notYaml) {
        throw name.toLowerCase(Locale.ROOT).matches(".*\\.ya?ml") ? notYaml : notJson;
      }
    }
  }

  /**
   * The documents, for a file that kubectl will read too. JSON with comments is YAML to kubectl, so
   * where that makes Kubernetes objects of it, they are the ones that count.
   */
  public List<Document> manifests() {
    if (!looksLikeJson()) {
      return documents();
    }
    return attempt(() -> JsonReader.read(this, false))
        .or(
            () ->
                attempt(() -> YamlReader.read(this))
                    .filter(read -> read.stream().allMatch(each -> each.root().has("kind"))))
        .orElseGet(this::documents);
  }

  private static Optional<List<Document>> attempt(Supplier<List<Document>> reader) {
    try {
      return Optional.of(reader.get());
    } catch (BadInputException e) {
      return Optional.empty();
    }
  }

  private boolean looksLikeJson() {
    return Stream.of("{", "[", "//", "/*").anyMatch(text.stripLeading()::startsWith);
  }

  /** Every object, with lists opened. */
  public List<Document> objects() {
    return documents().stream().flatMap(document -> document.objects().stream()).toList();
  }

  private static String withoutByteOrderMarks(String text) {
    // Twice, since a mark before a separator hides that separator from the first pass.
    return text.indexOf('\uFEFF') < 0
        ? text
        : BYTE_ORDER_MARK.matcher(BYTE_ORDER_MARK.matcher(text).replaceAll("$1")).replaceAll("$1");
  }

  private static String decode(String name, byte[] bytes) {
    // PowerShell's redirection writes UTF-16.
    boolean utf16 =
        bytes.length >= 2
            && ((bytes[0] == -1 && bytes[1] == -2) || (bytes[0] == -2 && bytes[1] == -1));
    Charset charset = utf16 ? StandardCharsets.UTF_16 : UTF_8;
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    try {
      return charset.newDecoder().decode(buffer).toString();
    } catch (CharacterCodingException e) {
      long line = 1 + IntStream.range(0, buffer.position()).filter(i -> bytes[i] == '\n').count();
      throw new BadInputException(
          name + ":" + line + ": is not UTF-8 text. Save the file as UTF-8.", e);
    }
  }

  /**
   * Hidden entries are skipped: editors' leftovers, and the inner folders of a mounted ConfigMap.
   */
  private static List<Path> manifestsUnder(Path folder) {
    List<Path> files = new ArrayList<>();
    Predicate<Path> hidden =
        path -> !path.equals(folder) && path.getFileName().toString().startsWith(".");
    try {
      Files.walkFileTree(
          folder,
          Set.of(FileVisitOption.FOLLOW_LINKS),
          Integer.MAX_VALUE,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(
                Path directory, BasicFileAttributes attributes) {
              return hidden.test(directory)
                  ? FileVisitResult.SKIP_SUBTREE
                  : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              if (!hidden.test(file) && MANIFEST.matcher(file.getFileName().toString()).matches()) {
                files.add(file);
              }
              if (files.size() > MAX_FILES) {
                throw new BadInputException(
                    folder
                        + ": holds more than "
                        + MAX_FILES
                        + " YAML and JSON files. Name a folder further down.");
              }
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException e) {
      throw unreadable(folder.toString(), e);
    }
    Collections.sort(files);
    return files;
  }

  private static BadInputException unreadable(String name, IOException error) {
    String why =
        error instanceof NoSuchFileException
            ? "no such file or folder. Check the path."
            : error instanceof AccessDeniedException
                ? "cannot be read. Check its permissions."
                : "cannot be read (" + Text.reason(error) + "). Check the path.";
    return new BadInputException(Text.printable(name) + ": " + why, error);
  }
}
