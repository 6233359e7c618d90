package dev.podwright.base.yaml;

import dev.podwright.base.json.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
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
  private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");
  private static final Pattern TRUE = Pattern.compile("y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON");
  private static final Pattern FALSE =
      Pattern.compile("n|N|no|No|NO|false|False|FALSE|off|Off|OFF");
  private static final Pattern INTEGER =
      Pattern.compile("([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|0[oO]?([0-7]+)|([0-9]+))");
  private static final Pattern FLOAT =
      Pattern.compile("[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]{1,3})?");
  private static final int[] RADIX_OF_GROUP = {0, 0, 16, 2, 8, 10};

  /** Longer than any number that fits in 64 bits. */
  private static final int MAX_LENGTH = 80;

  private YamlScalars() {}

  static JsonNode resolve(String plain) {
    if (plain.length() > MAX_LENGTH) {
      return NODES.stringNode(plain);
    }
    if (NULL.matcher(plain).matches()) {
      return NODES.nullNode();
    }
    if (TRUE.matcher(plain).matches() || FALSE.matcher(plain).matches()) {
      return NODES.booleanNode(TRUE.matcher(plain).matches());
    }
    String digits = plain.startsWith("_") ? plain : plain.replace("_", "");
    Matcher integer = INTEGER.matcher(digits);
    if (integer.matches()) {
      int group =
          IntStream.range(2, RADIX_OF_GROUP.length)
              .filter(i -> integer.group(i) != null)
              .findFirst()
              .orElseThrow();
      // Through text, so that it gets the same node type as the same number in JSON.
      return Json.MAPPER.readTree(
          new BigInteger(integer.group(1) + integer.group(group), RADIX_OF_GROUP[group])
              .toString());
    }
    return FLOAT.matcher(digits).matches()
        ? NODES.numberNode(new BigDecimal(digits))
        : NODES.stringNode(plain);
  }
}
