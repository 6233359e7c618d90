package dev.podwright.base.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.support.Yaml;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class SourceFileTest {
  private static final String CLEAN =
      "apiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n  labels: {a: b}\n";
  private static final String JSON =
      "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"Pod\",\n\t\"metadata\": {\"name\": \"p\", \"labels\": {\"a\": \"b\"}}\n}";

  private static SourceFile source(byte[] bytes) {
    return SourceFile.read("f.yaml", new ByteArrayInputStream(bytes));
  }

  private static List<JsonNode> objects(String text) {
    return source(text.getBytes(UTF_8)).objects().stream().map(Document::root).toList();
  }

  static List<String> asPeopleSaveIt() {
    return List.of(
        CLEAN.replace("\n", "\r\n"),
        "\uFEFF" + CLEAN,
        "\uFEFF" + JSON,
        JSON,
        "[" + JSON + "]",
        "// note\n" + JSON.replace(",", ", /* more */"),
        "# note\n---\n---\n" + CLEAN + "---\n# end\n",
        "%YAML 1.1\n--- # first\n" + CLEAN + "...\n",
        "kind: List\nitems:\n- " + CLEAN.indent(2).strip(),
        "apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: p, labels: {a: b}}}]",
        "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {a: b}}}",
        "apiVersion: v1\nkind: Pod\nmetadata:\n  <<: [{name: other, labels: {a: b}}, {labels: {}}]\n  name: p\n");
  }

  @ParameterizedTest
  @MethodSource
  void asPeopleSaveIt(String text) {
    assertThat(objects(text)).containsExactly(Yaml.object(CLEAN));
  }

  @Test
  void readsUtf16AndSeveralJsonValues() {
    assertThat(
            source(("\uFEFF" + CLEAN).getBytes(StandardCharsets.UTF_16LE)).objects().get(0).root())
        .isEqualTo(Yaml.object(CLEAN));
    assertThat(objects(JSON + "\n" + JSON)).hasSize(2);
  }

  @Test
  void anAliasIsACopy() {
    ObjectNode root = Yaml.object("a: &x {k: v}\nb: *x");
    ((ObjectNode) root.get("a")).put("k", "changed");
    assertThat(Json.text(root, "b", "k")).isEqualTo("v");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "0644|420",
        "0o17|15",
        "0x1F|31",
        "1_000|1000",
        "-7|-7",
        "yes|true",
        "Off|false",
        "~|null",
        "1.5|1.5",
        "'yes'|\"yes\"",
        "!!str 1|\"1\"",
        "2026-01-01|\"2026-01-01\"",
        "1.2.3|\"1.2.3\"",
        "500m|\"500m\""
      })
  void scalarsMeanWhatTheyDoToKubectl(String yaml, String json) {
    assertThat(Yaml.object("v: " + yaml).get("v")).isEqualTo(Json.MAPPER.readTree(json));
  }

  @Test
  void knowsEachFieldsLine() {
    Document item =
        new SourceFile(
                "f.yaml",
                "a: 1\n---\nkind: List\nitems:\n- kind: Pod\n  spec:\n    containers:\n    - name: a\n      image: x\n")
            .objects()
            .get(1);
    assertThat(
            Stream.of("", "spec.containers[0].image", "spec.containers[0].absent")
                .map(item::locate))
        .containsExactly("f.yaml:5", "f.yaml:9", "f.yaml:8");
    assertThat(new SourceFile("f.json", JSON).objects().get(0).locate("metadata.labels.a"))
        .isEqualTo("f.json:4");
  }

  @Test
  void aMistakeNamesItsLine() {
    assertThatThrownBy(() -> objects("a: 1\n---\nb:\n\t- c"))
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith("f.yaml:4: is not valid YAML");
    assertThatThrownBy(() -> objects("a: {{ .Values.x }}"))
        .hasMessageContaining("f.yaml:1: a key must be plain text");
    assertThatThrownBy(() -> objects("a:\u00a0b\nc: d")).hasMessageContaining("no-break space");
    assertThatThrownBy(() -> objects("a: 1\n---\n# c\u2028b: 2"))
        .hasMessageStartingWith("f.yaml:3: holds the invisible character U+2028");
    assertThatThrownBy(() -> objects("spec: 1\n\uFEFFspec: 2"))
        .hasMessageStartingWith("f.yaml:2: is not valid YAML (the line starts with an invisible");
    assertThatThrownBy(() -> objects("a: &x [*x]")).hasMessageContaining("has no anchor before it");
    assertThatThrownBy(() -> new SourceFile("f.json", "{\n\"a\": [1,").documents())
        .hasMessageStartingWith("f.json:2: is not valid JSON");
    assertThatThrownBy(() -> source("a: 1\n# café".getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessage("f.yaml:2: is not UTF-8 text. Save the file as UTF-8.");
  }

  @Test
  void refusesWhatIsPastTheLimits() {
    String bomb =
        "a0: &a0 [x]\n"
            + IntStream.range(1, 30)
                .mapToObj(
                    i -> "a" + i + ": &a" + i + " [" + ("*a" + (i - 1) + ",").repeat(9) + "]\n")
                .collect(joining());
    String tower =
        "a0: &a0 [x]\n"
            + IntStream.range(1, 300)
                .mapToObj(i -> "a" + i + ": &a" + i + " [*a" + (i - 1) + "]\n")
                .collect(joining());
    for (String text : List.of(tower, "a: " + "[".repeat(100_000), "[".repeat(100_000))) {
      assertThatThrownBy(() -> objects(text))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("200 levels");
    }
    String longText = "s: &s " + "x".repeat(1 << 20) + "\nl: [" + "*s,".repeat(17) + "]";
    String smallEach =
        ("---\na: &a [" + "1,".repeat(999) + "]\nb: [" + "*a,".repeat(99) + "]\n").repeat(6);
    for (String text : List.of(bomb, longText, smallEach)) {
      assertThatThrownBy(() -> objects(text))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("expand to more than 500000 values or 16 MiB of text");
    }
    assertThatThrownBy(() -> source(new byte[SourceFile.MAX_BYTES + 1]))
        .hasMessageContaining("larger than 32 MiB");
  }

  @Property(seed = "7", tries = 1000)
  void whatIsWrittenReadsBackTheSame(@ForAll Random random) {
    List<String> pieces =
        List.of(
            "", " ", "\n", "\r", "\t", "#", ": ", "- ", "---", "y", "0", "7", "1e3", ".", "_", "~",
            "'", "\"", "\\", "*", "&", "<<", "{", "%", "é", "😀", "\0", "\u0085", "\uFEFF");
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(5), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(joining());
    ObjectNode tree = Json.object().put("first", 1).put(text.get(), text.get());
    tree.putArray("list").add(text.get()).addObject();
    assertThat(objects(YamlWriter.write(tree))).containsExactly(tree);
  }
}
