package dev.podwright.compatibility;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a program's class files show, whichever classes and packages it has. */
final class CompiledCode {
  /**
   * A whole string constant: its tag, its two bytes of length, and its text. A name that is only
   * mentioned in a message does not match.
   */
  private static final Pattern KEY = Pattern.compile("(?s)\\x01\\x00(.)(podwright\\.dev/[a-z-]+)");

  private CompiledCode() {}

  /** Podwright's annotations, labels, taints and scheduling gates. */
  static List<String> keys(Program program) throws IOException {
    return classFiles(program).values().stream()
        .flatMap(bytes -> KEY.matcher(bytes).results())
        .filter(key -> key.group(1).charAt(0) == key.group(2).length())
        .map(key -> key.group(2))
        // This one is the proxy's name as the source of an Event.
        .filter(key -> !key.equals("podwright.dev/proxy"))
        .toList();
  }

  /** The classes that {@code java} can start. */
  static List<String> mainClasses(Program program) throws IOException {
    List<String> names = new ArrayList<>();
    classFiles(program)
        .forEach(
            (name, bytes) -> {
              if (bytes.contains("\1\0\4main") && bytes.contains("([Ljava/lang/String;)V")) {
                names.add(name);
              }
            });
    return names;
  }

  private static Map<String, String> classFiles(Program program) throws IOException {
    if (Files.isDirectory(program.classes())) {
      return classFilesUnder(program.classes());
    }
    try (FileSystem jar = FileSystems.newFileSystem(program.classes())) {
      return classFilesUnder(jar.getPath("/"));
    }
  }

  private static Map<String, String> classFilesUnder(Path root) throws IOException {
    Map<String, String> bytesByName = new HashMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        String name =
            root.relativize(file).toString().replaceFirst("\\.class$", "").replace('/', '.');
        bytesByName.put(name, Files.readString(file, ISO_8859_1));
      }
    }
    return bytesByName;
  }
}
