package dev.podwright.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Holds Podwright's compact objects and its writer to Jackson's own, on seeded edits. */
class TreesTest {
  private static final JsonMapper PLAIN = new JsonMapper();
  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {4, 40, 400})
  void anObjectBehavesAsJacksonsDoes(int names) {
    ObjectNode own = Json.object();
    ObjectNode plain = PLAIN.createObjectNode();
    for (int round = 0; round < 5000; round++) {
      // "Aa" and "BB" have one hash.
      String name = (random.nextBoolean() ? "Aa" : "BB") + random.nextInt(names);
      int value = round;
      int choice = random.nextInt(1000);
      Function<ObjectNode, Object> edit =
          choice < 600
              ? map -> map.replace(name, map.numberNode(value))
              : choice < 800
                  ? map -> map.remove(name)
                  : choice < 990
                      ? map -> map.withObjectProperty("in" + name).put(name, value)
                      : choice < 995
                          ? map -> map.removeIf(item -> item.intValue(1) % 7 == 0)
                          : choice < 999
                              ? map ->
                                  map.retain(
                                      map.propertyNames().stream()
                                          .filter(key -> !key.endsWith("3"))
                                          .toList())
                              : ObjectNode::removeAll;
      ObjectNode copy = own.deepCopy();
      String before = plain.toString();

      assertThat(edit.apply(own)).isEqualTo(edit.apply(plain));
      assertThat(own.path(name)).isEqualTo(plain.path(name));
      assertThat(own).hasToString(plain.toString()).hasSameHashCodeAs(plain).isEqualTo(plain);
      assertThat(copy).hasToString(before);
      own = choice % 10 == 0 ? own.deepCopy() : own;
    }
  }

  @Test
  void theWriterWritesWhatJacksonWrites() {
    for (int round = 0; round < 2000; round++) {
      var text = new StringBuilder();
      random
          .ints(random.nextInt(round % 100 == 0 ? 20_000 : 20), 0, round % 2 == 0 ? 0x100 : 0x11000)
          .filter(c -> Character.getType(c) != Character.SURROGATE)
          .forEach(text::appendCodePoint);
      ObjectNode tree =
          Json.object()
              .put("k" + text, text.toString())
              .put("int", random.nextLong())
              .put("float", BigDecimal.valueOf(random.nextInt(), 3))
              .putNull("null");
      tree.putArray("list")
          .add(true)
          .add(text.toString().getBytes(UTF_8))
          .add(PLAIN.createObjectNode().put("a", 1))
          .addObject()
          .putArray("empty");

      assertThat(new String(Json.bytes(tree), UTF_8)).isEqualTo(PLAIN.writeValueAsString(tree));
    }
  }
}
