package dev.podwright.files;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a command's flags name: files, folders, and standard input, which is read once. */
public final class InputFiles {
  private static final String STANDARD_INPUT = "-";

  private final InputStream in;
  private @Nullable SourceFile standardInput;

  public InputFiles(InputStream in) {
    this.in = in;
  }

  public List<SourceFile> read(List<String> paths) {
    return paths.stream()
        .flatMap(
            path ->
                path.equals(STANDARD_INPUT)
                    ? Stream.of(standardInput())
                    : SourceFile.readAll(Path.of(path)).stream())
        .distinct()
        .toList();
  }

  /** Their documents. Refuses paths that hold none. */
  public List<Document> manifests(List<String> paths) {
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

  /**
   * The objects in these documents, with lists opened. Refuses any that is no Kubernetes object.
   */
  public static List<Document> objectsIn(List<Document> documents) {
    List<Document> objects =
        documents.stream().flatMap(document -> document.objects().stream()).toList();
    objects.forEach(Document::requireObject);
    return objects;
  }

  private SourceFile standardInput() {
    if (standardInput == null) {
      standardInput = SourceFile.read("<stdin>", in);
    }
    return standardInput;
  }
}
