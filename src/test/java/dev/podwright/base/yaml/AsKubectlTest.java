package dev.podwright.base.yaml;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the YAML reader and writer against the real kubectl. */
class AsKubectlTest {
  private static final int SAMPLES = 2000;

  /** Numbers are equal by value, since 1e21 has several spellings in JSON. */
  private static final Comparator<JsonNode> SCALARS =
      (one, other) ->
          one.isNumber() && other.isNumber()
              ? one.decimalValue().compareTo(other.decimalValue())
              : one.equals(other) ? 0 : 1;

  private final GeneratedYaml generated = new GeneratedYaml(new Random(15));

  @TempDir Path folder;

  @Test
  void whateverKubectlReadsIsReadTheSame() throws IOException {
    for (int i = 0; i < SAMPLES; i++) {
      Files.writeString(folder.resolve("s" + i + ".yaml"), generated.file("s" + i));
    }
    List<JsonNode> expected = readByKubectl(folder);
    assertThat(expected).hasSizeGreaterThan(SAMPLES / 2);
    List<String> differences = new ArrayList<>();
    for (JsonNode object : expected) {
      SourceFile file = SourceFile.read(folder.resolve(name(object) + ".yaml"));
      try {
        List<JsonNode> read = readByPodwright(file);
        if (read.size() != 1 || !read.get(0).equals(SCALARS, object)) {
          differences.add(file.text() + "\nkubectl: " + object + "\nPodwright: " + read);
        }
      } catch (BadInputException e) {
        differences.add(file.text() + "\n" + e.getMessage());
      }
    }
    assertNone(differences);
  }

  @Test
  void listsAndOtherRareFormsHoldTheSameObjects() throws IOException {
    String head = "apiVersion: v1\nkind: %s\nmetadata: {name: outer}\n";
    String pod = "{apiVersion: v1, kind: Pod, metadata: {name: inner}%s}";
    List<String> files =
        List.of(
            head.formatted("ConfigMap") + "items: [" + pod.formatted("") + "]",
            head.formatted("Pod") + "items: [{metadata: {name: inner}}]",
            head.formatted("Pod") + "items:",
            head.formatted("List") + "items: [" + pod.formatted(", items: null") + "]",
            head.formatted("AllowList") + "spec: {items: [a]}",
            head.formatted("Pod") + "a: &k key\n*k : v\n&j b: c\nd: *j",
            head.formatted("Pod") + "a: 1\n---# c\n" + head.formatted("Job"),
            "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"a\": 1, /*: 0, \"a\": 2, b*/ \"c\": 3,"
                + " \"metadata\": {\"name\": \"commented\"}}");
    for (int i = 0; i < files.size(); i++) {
      Files.writeString(folder.resolve(i + ".yaml"), files.get(i));
    }
    assertReadTheSame(folder, files.size());
  }

  @Test
  void publicManifestsAreReadTheSameAndSurviveBeingWritten() throws IOException {
    int count = 0;
    for (String part :
        List.of(
            "jobset",
            "kuberay",
            "kubernetes-website",
            "kueue",
            "more-kinds",
            "mpi-operator",
            "trainer")) {
      for (SourceFile file : SourceFile.readAll(Needs.corpus().resolve(part))) {
        if (!file.isKustomization()) {
          Files.copy(Path.of(file.name()), folder.resolve(count + "-as-published.yaml"));
          var written = new StringBuilder();
          file.manifests()
              .forEach(each -> written.append("---\n").append(YamlWriter.write(each.root())));
          assertThat(readByPodwright(new SourceFile("written", written.toString())))
              .isEqualTo(readByPodwright(file));
          Files.writeString(folder.resolve(count + "-written.yaml"), written);
          count++;
        }
      }
    }
    assertReadTheSame(folder, count);
  }

  @Test
  void kubectlReadsBackWhatIsWritten() throws IOException {
    Map<String, JsonNode> written = new HashMap<>();
    for (int i = 0; i < SAMPLES; i++) {
      ObjectNode object =
          Yaml.object("{apiVersion: example.com/v1, kind: Sample, metadata: {name: s" + i + "}}");
      ObjectNode spec = object.putObject("spec").put(generated.plain(), generated.plain());
      spec.put(generated.text().repeat(i % 50 == 0 ? 400 : 1), generated.text());
      spec.putArray("list").add("1".repeat(i % 120) + "e1").add(generated.text());
      object.put("last", generated.text());
      written.put(name(object), object);
      Files.writeString(folder.resolve("s" + i + ".yaml"), YamlWriter.write(object));
    }
    Map<String, JsonNode> read = new HashMap<>();
    readByKubectl(folder).forEach(object -> read.put(name(object), object));
    assertNone(
        written.values().stream()
            .filter(object -> !object.equals(read.get(name(object))))
            .map(
                object ->
                    YamlWriter.write(object) + object + "\nkubectl: " + read.get(name(object)))
            .toList());
  }

  private static void assertReadTheSame(Path folder, int atLeast) {
    List<JsonNode> read =
        SourceFile.readAll(folder).stream()
            .flatMap(file -> readByPodwright(file).stream())
            .toList();
    assertThat(read).hasSizeGreaterThanOrEqualTo(atLeast).isEqualTo(readByKubectl(folder));
  }

  private static void assertNone(List<String> differences) {
    assertThat(differences.stream().sorted(Comparator.comparing(String::length)).limit(5))
        .as("the shortest of %d differences", differences.size())
        .isEmpty();
  }

  private static List<JsonNode> readByPodwright(SourceFile file) {
    return comparable(
        file.manifests().stream().flatMap(each -> each.objects().stream()).map(Document::root));
  }

  /** Removing an annotation that nothing has makes kubectl print each object that it can read. */
  private static List<JsonNode> readByKubectl(Path folder) {
    var command =
        new ProcessBuilder(
            Needs.program("kubectl"),
            "annotate",
            "--local",
            "-f",
            folder.toString(),
            "absent-",
            "-o",
            "json");
    command.environment().put("KUBECONFIG", "/dev/null");
    String printed = Shell.run(command, "").out();
    return comparable(
        JsonReader.read(new SourceFile("kubectl", printed), false).stream().map(Document::root));
  }

  /** That command leaves an empty map of annotations behind. */
  private static List<JsonNode> comparable(Stream<JsonNode> objects) {
    List<JsonNode> all = objects.toList();
    for (JsonNode object : all) {
      if (object.get("metadata") instanceof ObjectNode metadata
          && metadata.path("annotations").isEmpty()) {
        metadata.remove("annotations");
      }
    }
    return all;
  }

  private static String name(JsonNode object) {
    return Json.text(object, "metadata", "name");
  }
}
