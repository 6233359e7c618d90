package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import java.nio.file.Path;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A patch, what it is applied to, and the result that kubectl gives. */
record PatchCase(String name, ObjectNode stored, JsonNode patch, JsonNode result) {
  static Stream<PatchCase> in(String file) {
    return SourceFile.read(Path.of("src/test/resources/patch", file)).documents().stream()
        .map(Document::root)
        .map(
            row ->
                new PatchCase(
                    Json.text(row, "name"),
                    (ObjectNode) row.get("stored"),
                    row.get("patch"),
                    row.get("result")));
  }

  @Override
  public String toString() {
    return name;
  }
}
