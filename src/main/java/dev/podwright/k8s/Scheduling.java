package dev.podwright.k8s;

import dev.podwright.base.json.Json;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Whether a pod fits a node, by the scheduler's rules for labels and taints. */
public final class Scheduling {
  private static final String TERMS =
      "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";

  private Scheduling() {}

  /** Of any value and effect. */
  public static ObjectNode tolerationOf(String key) {
    return Json.object().put("key", key).put("operator", "Exists");
  }

  /** The fields of a pod's spec that {@link #selects} and {@link Taint#isToleratedBy} read. */
  public static ObjectNode placementOf(JsonNode podSpec) {
    ObjectNode placement = Json.object();
    Stream.of("nodeName", "nodeSelector", "tolerations")
        .forEach(field -> podSpec.optional(field).ifPresent(value -> placement.set(field, value)));
    if (podSpec.at(TERMS) instanceof ArrayNode terms) {
      placement.withArray(TERMS).addAll(terms);
    }
    return placement;
  }

  /** By the pod's nodeName, nodeSelector and required node affinity. */
  public static boolean selects(JsonNode podSpec, Node node) {
    JsonNode terms = podSpec.at(TERMS);
    return List.of("", node.name()).contains(Json.text(podSpec, "nodeName"))
        && node.matches(Json.stringMap(podSpec.path("nodeSelector")))
        && (terms.isEmpty() || terms.valueStream().anyMatch(term -> holds(term, node)));
  }

  private static boolean holds(JsonNode term, Node node) {
    JsonNode expressions = term.path("matchExpressions");
    JsonNode fields = term.path("matchFields");
    return !(expressions.isEmpty() && fields.isEmpty())
        && expressions
            .valueStream()
            .allMatch(wanted -> meets(wanted, node.labels().get(Json.text(wanted, "key"))))
        && fields.valueStream().allMatch(wanted -> meets(wanted, node.name()));
  }

  private static boolean meets(JsonNode requirement, @Nullable String actual) {
    boolean listed = actual != null && Json.strings(requirement.path("values")).contains(actual);
    String bound = Json.text(requirement.at("/values/0"));
    return switch (Json.text(requirement, "operator")) {
      case "In" -> listed;
      case "NotIn" -> !listed;
      case "Exists" -> actual != null;
      case "DoesNotExist" -> actual == null;
      case "Gt" -> actual != null && compare(actual, bound) > 0;
      case "Lt" -> actual != null && compare(actual, bound) < 0;
      default -> false;
    };
  }

  /** 0 unless both are whole numbers. */
  private static int compare(String one, String other) {
    return Stream.of(one, other).allMatch(value -> value.matches("-?[0-9]{1,18}"))
        ? Long.compare(Long.parseLong(one), Long.parseLong(other))
        : 0;
  }

  /** The most that any one of the pod's containers asks for, of each resource that it asks for. */
  public static Map<String, BigDecimal> largestRequests(JsonNode podSpec) {
    Map<String, BigDecimal> largest = new TreeMap<>();
    Stream.of("initContainers", "containers")
        .flatMap(list -> podSpec.path(list).valueStream())
        .forEach(
            container -> {
              JsonNode resources = container.path("resources");
              Map<String, JsonNode> asked = new HashMap<>();
              // A limit stands in for a request that is not written.
              Stream.of("limits", "requests")
                  .forEach(bound -> resources.path(bound).forEachEntry(asked::put));
              asked.forEach(
                  (name, amount) ->
                      Quantities.parse(amount)
                          .filter(parsed -> parsed.signum() > 0)
                          .ifPresent(parsed -> largest.merge(name, parsed, BigDecimal::max)));
            });
    return largest;
  }
}
