package dev.podwright.feature.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.PodField;
import dev.podwright.k8s.Quantities;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Compares values the way the API server would see them, once it has filled in and dropped its
 * part.
 */
final class PodValues {
  /** What it adds within a volume, a variable, a port or a probe. */
  private static final Set<String> FILLED_IN =
      Set.of(
          "apiVersion",
          "defaultMode",
          "divisor",
          "protocol",
          "pullPolicy",
          "expirationSeconds",
          "volumeMode",
          "creationTimestamp",
          "scheme",
          "timeoutSeconds",
          "periodSeconds",
          "successThreshold",
          "failureThreshold");

  /** It drops these when they are false. */
  private static final Set<String> FALSE_UNLESS_SET =
      Set.of("hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty");

  private static final Set<String> QUANTITIES =
      Set.of("limits", "requests", "sizeLimit", "divisor");

  /**
   * What it gives a pod or a container that has no value of its own, before any webhook is asked.
   */
  private static final Map<String, String> UNLESS_SET =
      Map.of(
          "dnsPolicy",
          "ClusterFirst",
          "schedulerName",
          "default-scheduler",
          "terminationGracePeriodSeconds",
          "30",
          "enableServiceLinks",
          "true",
          "serviceAccountName",
          "default",
          "terminationMessagePath",
          "/dev/termination-log",
          "terminationMessagePolicy",
          "File");

  private PodValues() {}

  /**
   * Whether the pod has no value there, or only the one that Kubernetes gives it when it has none.
   */
  static boolean isOpen(PodField field, JsonNode pod) {
    JsonNode value = field.in(pod);
    String name = field.last().field();
    if (Json.isUnset(value) || field.steps().get(0).field().equals("metadata")) {
      return Json.isUnset(value);
    }
    return switch (name) {
      case "tolerations" ->
          Set.of("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
                  .contains(Json.text(value, "key"))
              && value.path("tolerationSeconds").intValue(0) == 300;
      case "imagePullPolicy" ->
          Json.text(value)
              .equals(
                  ImageReference.tryParse(Json.text(field.sibling("image").in(pod)))
                          .filter(image -> image.effectiveTag().equals("latest"))
                          .isPresent()
                      ? "Always"
                      : "IfNotPresent");
      default -> value.isValueNode() && value.asString().equals(UNLESS_SET.get(name));
    };
  }

  /** Whether the value that a pod has in this field is the wanted one. */
  static boolean is(JsonNode value, PodField field, JsonNode wanted) {
    if (Json.isUnset(value)) {
      return wanted.isArray()
          ? wanted.isEmpty()
          : FALSE_UNLESS_SET.contains(field.last().field()) && !wanted.booleanValue(true);
    }
    return same(
        wanted, value, field.steps().stream().anyMatch(step -> QUANTITIES.contains(step.field())));
  }

  private static boolean same(JsonNode wanted, JsonNode value, boolean quantity) {
    if (wanted.equals(value)) {
      return true;
    }
    if (wanted.isObject() && value.isObject()) {
      return Stream.concat(wanted.propertyNames().stream(), value.propertyNames().stream())
          .allMatch(
              name ->
                  !wanted.hasNonNull(name)
                      ? FILLED_IN.contains(name)
                          || isZero(value.path(name))
                          || (name.equals("operator") && Json.text(value, name).equals("Equal"))
                      : !value.hasNonNull(name)
                          ? isZero(wanted.get(name))
                          : same(
                              wanted.get(name),
                              value.get(name),
                              quantity || QUANTITIES.contains(name)));
    }
    if (wanted.isArray() && value.isArray()) {
      return wanted.size() == value.size()
          && IntStream.range(0, wanted.size())
              .allMatch(i -> same(wanted.get(i), value.get(i), quantity));
    }
    return wanted.toString().equals(value.toString())
        || (quantity && compare(wanted, value).orElse(1) == 0);
  }

  /** Empty unless both are quantities. */
  static Optional<Integer> compare(JsonNode one, JsonNode other) {
    return Quantities.parse(one).flatMap(amount -> Quantities.parse(other).map(amount::compareTo));
  }

  private static boolean isZero(JsonNode value) {
    return Json.isUnset(value) || Set.of("false", "\"\"", "0", "[]").contains(value.toString());
  }
}
