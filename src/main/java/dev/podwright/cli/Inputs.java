package dev.podwright.cli;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.console.Terminal;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a command's flags name: files, folders, and standard input, which is read once. */
final class Inputs {
  private static final String STANDARD_INPUT = "-";

  private final Terminal terminal;
  private @Nullable SourceFile standardInput;

  Inputs(Terminal terminal) {
    this.terminal = terminal;
  }

  List<SourceFile> read(List<String> paths) {
    return paths.stream()
        .flatMap(
            path ->
                path.equals(STANDARD_INPUT)
                    ? Stream.of(standardInput())
                    : SourceFile.readAll(Path.of(path)).stream())
        .distinct()
        .toList();
  }

  /** There is at least one. */
  List<Document> manifests(List<String> paths) {
    List<Document> documents =
        read(paths).stream()
            .filter(source -> !source.isKustomization())
            .flatMap(source -> source.documents().stream())
            .toList();
    if (documents.isEmpty()) {
      throw new BadInputException(
          Text.printable(String.join(", ", paths))
              + ": holds no manifest. Give -f a YAML or JSON file, or a folder of them.");
    }
    return documents;
  }

  private SourceFile standardInput() {
    if (standardInput == null) {
      standardInput = SourceFile.read("<stdin>", terminal.in());
    }
    return standardInput;
  }
}
