package dev.podwright.k8s;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Kubernetes quantities, such as {@code 500m} and {@code 1Gi}. */
public final class Quantities {
  private static final Pattern FORM =
      Pattern.compile("[0-9.]{1,30}([numkMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]{1,2})?");

  private Quantities() {}

  /** Empty for anything that is not a quantity. */
  public static Optional<BigDecimal> parse(JsonNode quantity) {
    return parse(quantity.isString() ? quantity.stringValue() : quantity.toString());
  }

  public static Optional<BigDecimal> parse(String text) {
    try {
      return FORM.matcher(text).matches()
          ? Optional.of(new Quantity(text).getNumericalAmount())
          : Optional.empty();
    } catch (IllegalArgumentException | ArithmeticException e) {
      return Optional.empty();
    }
  }
}
