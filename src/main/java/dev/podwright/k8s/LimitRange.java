package dev.podwright.k8s;

import dev.podwright.base.json.Edits;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The bounds that a namespace sets on its pods' resources. */
public record LimitRange(List<Bound> bounds) {
  /**
   * One bound on one resource.
   *
   * @param field min, max or maxLimitRequestRatio
   */
  public record Bound(String field, String resource, BigDecimal amount) {}

  public static LimitRange of(JsonNode range) {
    List<Bound> bounds = new ArrayList<>();
    for (JsonNode limit : range.at("/spec/limits")) {
      for (String field : List.of("min", "max", "maxLimitRequestRatio")) {
        limit
            .path(field)
            .forEachEntry(
                (resource, quantity) ->
                    Quantities.parse(quantity)
                        .ifPresent(amount -> bounds.add(new Bound(field, resource, amount))));
      }
    }
    return new LimitRange(bounds);
  }

  /** Sets a container's request and limit, as near to those wanted as the ranges allow. */
  static void fit(
      ObjectNode container,
      String resource,
      String request,
      String limit,
      List<LimitRange> ranges) {
    Function<String, Stream<BigDecimal>> bounds =
        field ->
            ranges.stream()
                .flatMap(range -> range.bounds().stream())
                .filter(bound -> bound.field().equals(field) && bound.resource().equals(resource))
                .map(Bound::amount);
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
