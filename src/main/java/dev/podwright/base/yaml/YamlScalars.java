package dev.podwright.base.yaml;

import dev.podwright.base.json.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * What an unquoted scalar means to kubectl, which reads YAML 1.1: {@code yes} is true, and {@code
 * 0644} is octal. The parser's own schemas are YAML 1.2, and would change such manifests.
 */
final class YamlScalars {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** The lengths leave out only what cannot fit in 64 bits. */
  private static final Pattern INTEGER =
      Pattern.compile(
          "([-+]?)(?:0[xX]0*([0-9a-fA-F]{1,16})|0[bB]0*([01]{1,64})|0[oO]?0*([0-7]{1,22})|([1-9][0-9]{0,19}|0))");

  private static final int[] RADIX_OF_GROUP = {0, 0, 16, 2, 8, 10};
  private static final Pattern FLOAT =
      Pattern.compile("[-+]?(\\.[0-9]++|[0-9]++(\\.[0-9]*+)?)([eE][-+]?[0-9]++)?");
  private static final Pattern STRAY_UNDERSCORE = Pattern.compile("(?<![0-9])_|_(?![0-9])");

  private YamlScalars() {}

  static JsonNode resolve(String plain) {
    return switch (plain) {
      case "", "~", "null", "Null", "NULL" -> NODES.nullNode();
      case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON" ->
          NODES.booleanNode(true);
      case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF" ->
          NODES.booleanNode(false);
      default -> number(plain).orElseGet(() -> NODES.stringNode(plain));
    };
  }

  /** A key is resolved like a value and then turned into text, so {@code on} becomes "true". */
  static String asKey(JsonNode scalar, String written) {
    if (scalar.isNull()) {
      return written;
    }
    if (!scalar.isNumber() || integer(written.replace("_", "")).isPresent()) {
      return scalar.asString();
    }
    // Go's shortest form of a 32-bit float.
    float value = (float) scalar.doubleValue();
    if (Float.isInfinite(value)) {
      return value > 0 ? ".inf" : "-.inf";
    }
    BigDecimal shortest = new BigDecimal(Float.toString(value)).stripTrailingZeros();
    int exponent = shortest.precision() - shortest.scale() - 1;
    return exponent >= -4 && exponent < 6
        ? shortest.toPlainString()
        : String.format(Locale.ROOT, "%." + (shortest.precision() - 1) + "e", shortest);
  }

  private static Optional<JsonNode> number(String plain) {
    if ("+-.0123456789".indexOf(plain.charAt(0)) < 0
        || (plain.startsWith(".") && STRAY_UNDERSCORE.matcher(plain).find())) {
      return Optional.empty();
    }
    String digits = plain.replace("_", "");
    return integer(digits).map(YamlScalars::node).or(() -> decimal(digits));
  }

  private static Optional<BigInteger> integer(String digits) {
    // kubectl also takes a binary number's sign after its prefix.
    Matcher integer =
        INTEGER.matcher(
            digits.startsWith("0b-") || digits.startsWith("0b+")
                ? digits.charAt(2) + "0b" + digits.substring(3)
                : digits);
    if (!integer.matches()) {
      return Optional.empty();
    }
    int group =
        IntStream.range(2, RADIX_OF_GROUP.length)
            .filter(i -> integer.group(i) != null)
            .findFirst()
            .orElseThrow();
    var value = new BigInteger(integer.group(1) + integer.group(group), RADIX_OF_GROUP[group]);
    return value.bitLength() <= (integer.group(1).isEmpty() ? 64 : 63)
        ? Optional.of(value)
        : Optional.empty();
  }

  /** kubectl sends {@code 2.0} and {@code 1e3} as whole numbers. */
  private static Optional<JsonNode> decimal(String digits) {
    double value = FLOAT.matcher(digits).matches() ? Double.parseDouble(digits) : Double.NaN;
    if (!Double.isFinite(value)) {
      return Optional.empty();
    }
    BigDecimal number = BigDecimal.valueOf(value).stripTrailingZeros();
    if (number.scale() <= 0 && Math.abs(value) < 1e21) {
      return Optional.of(node(number.toBigInteger()));
    }
    // A short fraction loses nothing as a double, and keeps the digits that it was written with.
    return Optional.of(
        NODES.numberNode(digits.matches("[-+.0-9]{1,15}") ? new BigDecimal(digits) : number));
  }

  /** Through text, so that it gets the same node type as the same number in JSON. */
  private static JsonNode node(BigInteger value) {
    return Json.MAPPER.readTree(value.toString());
  }
}
