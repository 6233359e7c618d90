package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.PodField;
import dev.podwright.workload.Container;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The smallest part of a partial pod that is taken or left as a whole.
 *
 * @param value for a container that is to be added, only what it runs
 */
public record PodSetting(PodField field, JsonNode value) {

  /** Each is a choice between fields, and half of one choice beside half of another is invalid. */
  private static final Set<String> WHOLE =
      Set.of(
          "livenessProbe",
          "readinessProbe",
          "startupProbe",
          "postStart",
          "preStop",
          "seccompProfile",
          "appArmorProfile");

  /** Takes a partial pod apart. */
  public static List<PodSetting> of(JsonNode partialPod) {
    List<PodSetting> settings = new ArrayList<>();
    collect(partialPod, PodField.ROOT, settings);
    return settings;
  }

  private static void collect(JsonNode map, PodField at, List<PodSetting> settings) {
    for (Map.Entry<String, JsonNode> entry : map.properties()) {
      String name = entry.getKey();
      JsonNode value = entry.getValue();
      if (value.isArray() && PodField.isKeyed(name)) {
        // An entry for every container goes first, so that one for a named container outranks it.
        value
            .valueStream()
            .sorted(Comparator.comparing(item -> !Json.text(item, "name").equals("*")))
            .forEach(
                item -> collectItem(item, at.then(name, PodField.keyOf(name, item)), settings));
      } else if (value.isObject() && !WHOLE.contains(name)) {
        collect(value, at.then(name, null), settings);
      } else if (!value.isNull()) {
        settings.add(new PodSetting(at.then(name, null), value));
      }
    }
  }

  private static void collectItem(JsonNode item, PodField at, List<PodSetting> settings) {
    if (at.isContainer() && item instanceof ObjectNode container) {
      ObjectNode rest = container.deepCopy().remove(Container.WHAT_IT_RUNS).without("name");
      if (container.has("image")) {
        settings.add(new PodSetting(at, container.deepCopy().remove(rest.propertyNames())));
      }
      collect(rest, at, settings);
    } else {
      settings.add(new PodSetting(at, item));
    }
  }

  /**
   * Itself, or for an entry named "*" one for each container that {@code names} gives for its list.
   */
  public List<PodSetting> forContainers(Function<String, List<String>> names) {
    return !field.isInEveryContainer()
        ? List.of(this)
        : names.apply(field.steps().get(1).field()).stream()
            .map(name -> new PodSetting(field.inContainer(name), value))
            .toList();
  }
}
