package dev.podwright.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The CRDs and the chart's values, as one line for each thing that a user may rely on. */
final class Schemas {
  static final String REQUIRED = " is required";

  private Schemas() {}

  static List<String> crds(Program program) throws IOException {
    List<String> lines = new ArrayList<>();
    try (Stream<Path> files = Files.list(program.chart().resolve("crds"))) {
      files.map(Release::read).forEach(crd -> describeCrd(crd, lines));
    }
    return lines;
  }

  static List<String> chartValues(Program program) {
    List<String> lines = new ArrayList<>();
    describe("values", Release.read(program.chart().resolve("values.schema.json")), lines);
    describeDefaults("values", Release.read(program.chart().resolve("values.yaml")), lines);
    return lines;
  }

  private static void describeCrd(JsonNode crd, List<String> lines) {
    String kind = crd.at("/spec/names/kind").asString();
    lines.add(kind + " is " + crd.at("/spec/scope").asString());
    lines.add(kind + " is named " + crd.at("/metadata/name").asString());
    for (String alias : List.of("shortNames", "categories")) {
      crd.at("/spec/names/" + alias)
          .forEach(name -> lines.add(kind + " is listed by " + name.asString()));
    }
    for (JsonNode version : crd.at("/spec/versions")) {
      if (version.path("served").asBoolean()) {
        String name = kind + "/" + version.path("name").asString();
        version
            .path("subresources")
            .propertyNames()
            .forEach(sub -> lines.add(name + " serves /" + sub));
        describe(name, version.at("/schema/openAPIV3Schema"), lines);
      }
    }
  }

  private static void describe(String path, JsonNode schema, List<String> lines) {
    JsonNode type = schema.path("type");
    (type.isArray() ? type.valueStream() : Stream.of(type))
        .forEach(each -> lines.add(path + " " + (each.isString() ? each.asString() : "untyped")));
    schema.path("enum").forEach(value -> lines.add(path + " may be " + value));
    schema.path("required").forEach(field -> lines.add(path + "." + field.asString() + REQUIRED));
    if (schema.path("x-kubernetes-preserve-unknown-fields").asBoolean(false)) {
      lines.add(path + " keeps unknown fields");
    }
    schema
        .path("properties")
        .forEachEntry((field, inner) -> describe(path + "." + field, inner, lines));
    Map.of("items", "[]", "additionalProperties", ".*")
        .forEach(
            (keyword, step) -> {
              if (schema.path(keyword).isObject()) {
                describe(path + step, schema.path(keyword), lines);
              }
            });
  }

  private static void describeDefaults(String path, JsonNode values, List<String> lines) {
    values.forEachEntry(
        (key, value) -> {
          lines.add(path + "." + key + " has a default");
          describeDefaults(path + "." + key, value, lines);
        });
  }
}
