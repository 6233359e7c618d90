package dev.podwright.files;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.validation.RecordValidator;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;

/** A file of one document, whose schema is a record type. */
public final class SettingsFile {
  private SettingsFile() {}

  /**
   * Validates the file, and passes its content to {@code use}, which may add more problems.
   *
   * @param minimal the smallest valid file, such as {@code registries: {}}, for an error message
   * @throws BadInputException with every mistake
   */
  public static <T> T read(
      Path file, Class<T> type, String minimal, BiConsumer<T, List<Problem>> use) {
    List<Document> documents = SourceFile.read(file).documents();
    if (documents.size() != 1) {
      throw new BadInputException(
          "%s: must hold one document, with the field %s. For none, write `%s`."
              .formatted(file, minimal.substring(0, minimal.indexOf(':')), minimal));
    }
    Document document = documents.get(0);
    List<Problem> problems = new ArrayList<>(document.repetitions());
    // Taking such a field as unset could turn a restriction off.
    for (Map.Entry<String, JsonNode> field : document.root().properties()) {
      if (field.getValue().isNull() && !minimal.startsWith(field.getKey() + ":")) {
        problems.add(new Problem(field.getKey(), "is empty. Fill it in, or remove it."));
      }
    }
    Optional<T> content = RecordValidator.read(document.root(), type, "", problems);
    content.ifPresent(found -> use.accept(found, problems));
    document.refuse(problems);
    return content.orElseThrow();
  }
}
