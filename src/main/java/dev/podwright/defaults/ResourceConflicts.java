package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.PodField;
import dev.podwright.k8s.Quantities;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Checks default requests and limits against Kubernetes' rules: within a container, and against the
 * pod's own resources.
 */
final class ResourceConflicts {
  private final PodFieldIndex pod;

  /**
   * By resource, what the containers request together. Init containers are added in, which errs on
   * the safe side.
   */
  private final Map<String, BigDecimal> totals = new HashMap<>();

  ResourceConflicts(PodFieldIndex pod) {
    this.pod = pod;
  }

  static boolean isResource(PodField field) {
    int depth = field.steps().size();
    return depth > 3
        && field.steps().get(depth - 3).field().equals("resources")
        && Set.of("limits", "requests").contains(field.parent().last().field());
  }

  Optional<Conflict> of(PodField field, JsonNode value) {
    if (!isResource(field)) {
      return Optional.empty();
    }
    String resource = field.last().field();
    boolean isLimit = field.parent().last().field().equals("limits");
    BigDecimal amount = Quantities.parse(value).orElse(BigDecimal.ZERO);
    JsonNode resources = pod.valueOf(field.parent().parent());
    Optional<BigDecimal> other = amount(resources, isLimit ? "requests" : "limits", resource);
    int order = other.map(amount::compareTo).orElse(0);
    boolean mustBeEqual = resource.contains("/") || resource.startsWith("hugepages-");
    if (mustBeEqual ? order != 0 : isLimit ? order < 0 : order > 0) {
      return Conflict.breaksIf(
          true, "it does not agree with the " + (isLimit ? "request" : "limit") + " beside it");
    }
    if (field.container().isEmpty()) {
      return Conflict.breaksIf(
          amount.compareTo(total(resource)) < 0
              || (isLimit
                  && containers()
                      .anyMatch(own -> exceeds(amount(own, "limits", resource), amount))),
          "the pod's containers ask for more");
    }
    JsonNode ofPod = pod.pod().path("spec").path("resources");
    Optional<BigDecimal> podLimit = amount(ofPod, "limits", resource);
    Optional<BigDecimal> podRequest = amount(ofPod, "requests", resource).or(() -> podLimit);
    return Conflict.breaksIf(
        (isLimit && podLimit.filter(limit -> amount.compareTo(limit) > 0).isPresent())
            || podRequest
                .filter(
                    request -> total(resource).add(growth(field, amount)).compareTo(request) > 0)
                .isPresent(),
        "it does not fit within the pod's own spec.resources");
  }

  /** Call it before the default is set. */
  void willSet(PodField field, JsonNode value) {
    if (isResource(field) && field.container().isPresent()) {
      totals.computeIfPresent(
          field.last().field(),
          (resource, total) ->
              total.add(growth(field, Quantities.parse(value).orElse(BigDecimal.ZERO))));
    }
  }

  private BigDecimal growth(PodField field, BigDecimal amount) {
    JsonNode resources = pod.valueOf(field.parent().parent());
    String resource = field.last().field();
    return amount(resources, "requests", resource).isPresent()
        ? BigDecimal.ZERO
        : amount.subtract(requestOf(resources, resource));
  }

  private BigDecimal total(String resource) {
    return totals.computeIfAbsent(
        resource,
        name ->
            containers()
                .map(resources -> requestOf(resources, name))
                .reduce(BigDecimal.ZERO, BigDecimal::add));
  }

  private Stream<JsonNode> containers() {
    return pod.containers().map(container -> container.path("resources"));
  }

  /** A limit stands in for a request that is not set. */
  private static BigDecimal requestOf(JsonNode resources, String resource) {
    return amount(resources, "requests", resource)
        .or(() -> amount(resources, "limits", resource))
        .orElse(BigDecimal.ZERO);
  }

  private static boolean exceeds(Optional<BigDecimal> amount, BigDecimal bound) {
    return amount.filter(found -> found.compareTo(bound) > 0).isPresent();
  }

  private static Optional<BigDecimal> amount(JsonNode resources, String bound, String resource) {
    JsonNode value = resources.path(bound).path(resource);
    return Json.isUnset(value) ? Optional.empty() : Quantities.parse(value);
  }
}
