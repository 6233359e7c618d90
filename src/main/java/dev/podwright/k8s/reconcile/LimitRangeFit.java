package dev.podwright.k8s.reconcile;

import dev.podwright.base.json.Edits;
import dev.podwright.k8s.Quantities;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resources for a pod of Podwright's own, which quotas and LimitRanges accept. */
public final class LimitRangeFit {

  private LimitRangeFit() {}

  /**
   * Sets the request and the limit of one resource, as near to those wanted as the ranges allow.
   */
  public static void set(
      ObjectNode container,
      String resource,
      String request,
      String limit,
      List<JsonNode> limitRanges) {
    List<JsonNode> ranges =
        limitRanges.stream()
            .flatMap(range -> range.path("spec").path("limits").valueStream())
            .toList();
    Function<String, Stream<BigDecimal>> bounds =
        field ->
            ranges.stream()
                .flatMap(range -> Quantities.parse(range.path(field).path(resource)).stream());
    BigDecimal least = bounds.apply("min").reduce(BigDecimal.ZERO, BigDecimal::max);
    BigDecimal most =
        bounds
            .apply("max")
            .reduce(Quantities.parse(limit).orElseThrow().max(least), BigDecimal::min);
    int scale = resource.equals("cpu") ? 3 : 0;
    BigDecimal asked =
        bounds
            .apply("maxLimitRequestRatio")
            .filter(ratio -> ratio.signum() > 0)
            .map(ratio -> most.divide(ratio, scale, RoundingMode.UP))
            .reduce(Quantities.parse(request).orElseThrow().max(least), BigDecimal::max)
            .min(most);
    ObjectNode resources = Edits.objectAt(container, "resources");
    Edits.objectAt(resources, "requests").put(resource, format(asked));
    Edits.objectAt(resources, "limits").put(resource, format(most));
  }

  private static String format(BigDecimal amount) {
    BigDecimal[] mebibytes = amount.divideAndRemainder(BigDecimal.valueOf(1 << 20));
    return mebibytes[1].signum() == 0
        ? mebibytes[0].toBigInteger() + "Mi"
        : amount.stripTrailingZeros().toPlainString();
  }
}
