package dev.podwright.support;

import dev.podwright.base.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Seeded ways to spoil good input. */
public final class Damage {
  private static final List<String> VALUES =
      List.of(
          "null",
          "true",
          "7",
          "-1.5e300",
          "\"\"",
          "\"*\"",
          "\"a/b~c\"",
          "[]",
          "{}",
          "[null]",
          "[[]]",
          "[{}]",
          "{\"name\":7}",
          "[{\"name\":\"podwright-init\"}]");
  private static final List<String> HOSTS =
      List.of(
          "",
          "",
          "a.io/",
          "docker.io/",
          "index.docker.io/",
          "localhost/",
          "localhost:5000/",
          "a.io:443/",
          "A.io/",
          "a-b.c/",
          "a:1/",
          "1.2.3.4/",
          "[::1]:5/");
  private static final List<String> PATHS =
      List.of("x", "library/x", "a/b/c", "a.b", "a__b", "a--b", "a_b", "0");
  private static final List<String> ENDS =
      List.of("", ":1", ":v1.2-A_b", ":_", "@" + Reviews.DIGEST, ":t@" + Reviews.DIGEST);

  private Damage() {}

  /** A copy in which a few values are removed, repeated or of another type. */
  public static ObjectNode tree(ObjectNode good, Random random) {
    ObjectNode root = good.deepCopy();
    for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
      List<JsonNode> parents = new ArrayList<>(List.of(root));
      for (int i = 0; i < parents.size(); i++) {
        parents.get(i).valueStream().filter(child -> !child.isEmpty()).forEach(parents::add);
      }
      JsonNode parent = pick(parents, random);
      JsonNode value = Json.MAPPER.readTree(pick(VALUES, random));
      int how = random.nextInt(3);
      if (parent instanceof ObjectNode map && !map.isEmpty()) {
        String name = pick(List.copyOf(map.propertyNames()), random);
        var unused = how == 0 ? map.remove(name) : map.set(name, value);
      } else if (parent instanceof ArrayNode list) {
        int index = random.nextInt(list.size());
        var unused =
            how == 0
                ? list.remove(index)
                : list.insert(
                    random.nextInt(list.size() + 1), how == 1 ? list.get(index).deepCopy() : value);
      }
    }
    return root;
  }

  /** An image's name, which about half the time has a character too many or too few. */
  public static String imageName(Random random) {
    var name = new StringBuilder(pick(HOSTS, random) + pick(PATHS, random) + pick(ENDS, random));
    for (int edits = random.nextInt(3); edits > 0 && !name.isEmpty(); edits--) {
      int at = random.nextInt(Math.min(name.length(), 30));
      String characters = "/:@._-Aa0 +é";
      var unused =
          random.nextInt(3) == 0
              ? name.deleteCharAt(at)
              : name.insert(at, characters.charAt(random.nextInt(characters.length())));
    }
    return name.toString();
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
