package dev.podwright.check.policytest;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Finding;
import dev.podwright.injection.Injected;
import dev.podwright.workload.PodTemplate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reduces a review's result to the fields that a case expects. The case passes if the two are then
 * equal, and a diff of them explains a failure.
 */
final class Comparison {
  private Comparison() {}

  static ObjectNode actual(
      ObjectNode expected, JsonNode submitted, Decision decision, List<PodTemplate> pods) {
    ObjectNode actual = Json.object();
    for (Map.Entry<String, JsonNode> check : expected.properties()) {
      JsonNode wanted = check.getValue();
      actual.set(
          check.getKey(),
          switch (check.getKey()) {
            case "allowed" -> BooleanNode.valueOf(decision.allowed());
            case "unchanged" -> BooleanNode.valueOf(decision.object().equals(submitted));
            case "denials" -> messages(wanted, decision.findings(Finding.Level.DENY));
            case "warnings" -> messages(wanted, decision.findings(Finding.Level.WARN));
            case "changedBy" ->
                Set.copyOf(Json.strings(wanted)).equals(decision.changedBy())
                    ? wanted
                    : Json.array(decision.changedBy());
            case "images" ->
                Json.array(
                    pods.stream()
                        .flatMap(pod -> pod.allContainers().stream())
                        .filter(container -> !Injected.isReserved(container))
                        .map(container -> container.image().value())
                        .toList());
            default -> part(wanted, decision.object());
          });
    }
    // A case that says nothing of denials is about a workload that is admitted.
    if (!decision.allowed()
        && !expected.has("denials")
        && expected.path("allowed").booleanValue(true)) {
      actual.set("denials", messages(Json.array(List.of()), decision.findings(Finding.Level.DENY)));
    }
    return actual;
  }

  /** Each expected text must be part of a message, and each message must hold one of them. */
  private static JsonNode messages(JsonNode wanted, List<Finding> findings) {
    List<String> messages = findings.stream().map(Finding::message).toList();
    List<String> parts = Json.strings(wanted);
    return Json.array(
        Stream.concat(
                parts.stream()
                    .filter(part -> messages.stream().anyMatch(message -> message.contains(part))),
                messages.stream().filter(message -> parts.stream().noneMatch(message::contains)))
            .toList());
  }

  /**
   * The fields of {@code actual} that {@code wanted} names. In a list of maps, other items may lie
   * between.
   */
  private static JsonNode part(JsonNode wanted, JsonNode actual) {
    if (wanted.isObject() && actual.isObject()) {
      ObjectNode part = Json.object();
      wanted.forEachEntry(
          (field, value) ->
              part.set(field, actual.has(field) ? part(value, actual.get(field)) : null));
      return part;
    }
    if (wanted.path(0).isObject() && actual.isArray()) {
      ArrayNode part = Json.MAPPER.createArrayNode();
      for (JsonNode item : wanted) {
        Comparator<JsonNode> likeness =
            Comparator.<JsonNode, Boolean>comparing(item::equals)
                .thenComparing(candidate -> candidate.path("name").equals(item.path("name")));
        actual
            .valueStream()
            .map(candidate -> part(item, candidate))
            .max(likeness)
            .ifPresent(part::add);
      }
      return part;
    }
    return actual;
  }
}
