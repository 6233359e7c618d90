package dev.podwright.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.base.yaml.YamlWriter;
import dev.podwright.catalog.Catalog;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.patch.JsonDiff;
import dev.podwright.policy.PolicyType;
import dev.podwright.support.Generated;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Each folder of src/test/resources/golden is one review in the namespace "research". It holds
 * policies.yaml and input.yaml, and may hold stored.yaml (which makes it an update), cluster.yaml
 * (the cluster's other objects) and registry.yaml (the images that exist).
 *
 * <p>The generated expected.yaml has what the webhooks do, then the parts of the offline stage's
 * result that differ from that, then the offline stage's explanations.
 */
class GoldenCasesTest {
  @TestFactory
  List<DynamicTest> cases() throws IOException {
    return folders().stream()
        .map(
            folder -> DynamicTest.dynamicTest(folder.getFileName().toString(), () -> check(folder)))
        .toList();
  }

  @Test
  void everyWorkloadKindHasACase() throws IOException {
    assertThat(kindsIn("input.yaml"))
        .containsAll(WorkloadKinds.STANDARD.all().stream().map(WorkloadKind::kind).toList());
  }

  @Test
  void everyPolicyKindHasACase() throws IOException {
    assertThat(kindsIn("policies.yaml"))
        .containsAll(Catalog.STANDARD.policyTypes().stream().map(PolicyType::kind).toList());
  }

  private static void check(Path folder) throws IOException {
    String text = Files.readString(folder.resolve("input.yaml"));
    assertThat(text).as("input.yaml opens by saying what it shows").startsWith("# ");
    ObjectNode input = Yaml.object(text);
    ObjectNode stored = objects(folder.resolve("stored.yaml")).stream().findFirst().orElse(null);
    Reviews reviews = reviews(folder);

    List<Stage> stages = stages(stored, input);
    List<Decision> decisions = new ArrayList<>();
    ObjectNode object = input;
    for (Stage stage : stages) {
      Decision decision = reviews.decision(stage, stored, object);
      decisions.add(decision);
      if (!decision.allowed()) {
        break;
      }
      // A validating webhook cannot change the object.
      object = stage == Stage.VALIDATE ? object : decision.object();
    }
    ObjectNode webhooks = describe(decisions, input, object);

    Decision decision = reviews.decision(Stage.OFFLINE, stored, input);
    ObjectNode offline = describe(List.of(decision), input, decision.object());
    webhooks.properties().stream()
        .filter(part -> part.getValue().equals(offline.get(part.getKey())))
        .forEach(part -> offline.remove(part.getKey()));
    decision.nodes().forEach(pod -> offline.withArray("/nodes").add(pod.node()));

    ObjectNode actual = Json.object();
    actual.put("stages", stages.subList(0, decisions.size()).toString().replaceAll("[\\[\\]]", ""));
    actual.set("webhooks", webhooks);
    actual.set("offline", offline.isEmpty() ? actual.stringNode("the same") : offline);
    actual.set(
        "explanations",
        Json.array(decision.explanations().get().stream().map(GoldenCasesTest::line).toList()));
    Generated.assertCurrent(folder.resolve("expected.yaml"), YamlWriter.write(actual));
  }

  /**
   * The paths to which the chart, with its default values, sends this kind. Its conditions that
   * spare Podwright the updates in which nothing of interest changes are left out.
   */
  private static List<Stage> stages(ObjectNode stored, ObjectNode input) {
    WorkloadKind kind = WorkloadKinds.STANDARD.of(input).orElseThrow();
    if (kind.immutable()) {
      return List.of(Stage.MUTATE, Stage.VALIDATE);
    }
    return (stored == null ? !kind.isBuiltIn() : asks(stored)) || asks(input)
        ? List.of(Stage.ANNOTATE, Stage.VALIDATE)
        : List.of(Stage.VALIDATE);
  }

  private static boolean asks(JsonNode object) {
    return object.at("/metadata/annotations").propertyNames().stream()
        .anyMatch(key -> key.startsWith(Api.GROUP + "/"));
  }

  private static ObjectNode describe(
      List<Decision> decisions, ObjectNode input, ObjectNode result) {
    boolean allowed = decisions.stream().allMatch(Decision::allowed);
    ObjectNode description = Json.object().put("allowed", allowed);
    description.set(
        "messages",
        Json.array(
            decisions.stream()
                .flatMap(decision -> decision.findings().stream())
                .map(GoldenCasesTest::line)
                .distinct()
                .toList()));
    description.set(
        "changedBy",
        Json.array(
            decisions.stream()
                .flatMap(decision -> decision.changedBy().stream())
                .distinct()
                .sorted()
                .toList()));
    if (allowed) {
      JsonNode patch = JsonDiff.between(input, result);
      boolean muchShorter = 3 * patch.toString().length() < 2 * result.toString().length();
      description.set(muchShorter ? "patch" : "admitted", muchShorter ? patch : result);
    }
    return description;
  }

  private static String line(Finding finding) {
    return finding.level()
        + (finding.exceptedBy().isEmpty() ? " " : " (" + finding.exceptedBy() + ") ")
        + finding.message();
  }

  private static String line(Explanation explanation) {
    return explanation.policy()
        + (explanation.applied() ? " applies" : " does not apply")
        + (explanation.template().isEmpty() ? "" : " to " + explanation.template())
        + " - "
        + explanation.reason();
  }

  private static Reviews reviews(Path folder) throws IOException {
    var reviews = Reviews.under(Files.readString(folder.resolve("policies.yaml")));
    for (ObjectNode object : objects(folder.resolve("cluster.yaml"))) {
      reviews.with(object);
      if (Json.text(object, "kind").equals("Namespace")) {
        reviews.in(
            Meta.name(object), new Answer.Found<>(Json.stringMap(object.at("/metadata/labels"))));
      }
    }
    for (ObjectNode registry : objects(folder.resolve("registry.yaml"))) {
      for (var image : registry.properties()) {
        reviews.withImage(
            image.getKey(), Json.MAPPER.treeToValue(image.getValue(), ImageCommands.class));
      }
    }
    return reviews;
  }

  private static Set<String> kindsIn(String file) throws IOException {
    Set<String> kinds = new TreeSet<>();
    for (Path folder : folders()) {
      objects(folder.resolve(file)).forEach(object -> kinds.add(Json.text(object, "kind")));
    }
    return kinds;
  }

  /** None, when there is no such file. */
  private static List<ObjectNode> objects(Path file) throws IOException {
    if (!Files.exists(file)) {
      return List.of();
    }
    return new SourceFile(file.toString(), Files.readString(file))
        .documents().stream().map(document -> (ObjectNode) document.root()).toList();
  }

  private static List<Path> folders() throws IOException {
    try (Stream<Path> folders = Files.list(Path.of("src/test/resources/golden"))) {
      return folders.sorted().toList();
    }
  }
}
