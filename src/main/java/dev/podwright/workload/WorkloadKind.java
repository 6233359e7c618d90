package dev.podwright.workload;

import dev.podwright.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One row of the table of workload kinds.
 *
 * @param templatePaths where its pod templates are. In a path, {@code []} stands for each item of a
 *     list and {@code *} for each value of a map
 */
public record WorkloadKind(Resource resource, Nature nature, List<String> templatePaths) {
  /** What may be done to it. */
  public enum Nature {
    /**
     * Its containers are fixed once it exists. The webhook mutates these kinds, and only judges the
     * others, whose owners re-apply or rewrite their templates.
     */
    IMMUTABLE,
    /** Kubernetes makes pods from its template, as it is. */
    BUILT_IN,
    /** An operator makes its pods, and has its own say in them. */
    OPERATED,
    /** It runs nothing itself. Other workloads fill it in. */
    BLUEPRINT,
    CLUSTER_BLUEPRINT
  }

  static WorkloadKind row(String apiVersion, String kind, Nature nature, String... paths) {
    return new WorkloadKind(
        new Resource(apiVersion, kind, kind.toLowerCase(Locale.ROOT) + "s"),
        nature,
        List.of(paths));
  }

  public String group() {
    return resource.group();
  }

  public String kind() {
    return resource.kind();
  }

  public boolean isPod() {
    return resource.equals(Resource.PODS);
  }

  public boolean immutable() {
    return nature == Nature.IMMUTABLE;
  }

  public boolean isBuiltIn() {
    return nature == Nature.IMMUTABLE || nature == Nature.BUILT_IN;
  }

  public boolean isBlueprint() {
    return nature == Nature.BLUEPRINT || nature == Nature.CLUSTER_BLUEPRINT;
  }

  public boolean isNamespaced() {
    return nature != Nature.CLUSTER_BLUEPRINT;
  }

  /**
   * Live views of the object's pod templates. Whether a custom kind may go without one is for its
   * operator to say.
   *
   * @throws MalformedWorkloadException when a field that Podwright reads has the wrong type
   */
  public List<PodTemplate> templates(ObjectNode object) {

    if (isPod()) {
      Shape.checkTemplate(object, "");
      return List.of(new PodTemplate(object, "", List.of()));
    }
    Shape.checkMetadata(object);
    List<PodTemplate> found = new ArrayList<>();
    for (String path : templatePaths) {
      walk(object, List.of(path.split("\\.", -1)), "", List.of(), found);
    }
    return found;
  }

  private void walk(
      ObjectNode node,
      List<String> steps,
      String prefix,
      List<ObjectNode> parents,
      List<PodTemplate> found) {
    if (steps.isEmpty()) {
      if (isBuiltIn() || !node.path("spec").path("containers").isEmpty()) {
        Shape.checkTemplate(node, prefix);
        found.add(new PodTemplate(node, prefix, parents));
      }
      return;
    }
    List<ObjectNode> trail = new ArrayList<>(parents);
    trail.add(node);
    BiConsumer<JsonNode, String> enter =
        (child, path) -> {
          if (isBuiltIn() || !Json.isUnset(child)) {
            walk(
                Shape.requireMap(child, path),
                steps.subList(1, steps.size()),
                path + ".",
                trail,
                found);
          }
        };
    String step = steps.get(0);
    if (step.equals("*")) {
      node.properties().forEach(entry -> enter.accept(entry.getValue(), prefix + entry.getKey()));
    } else if (step.endsWith("[]")) {
      String field = step.substring(0, step.length() - 2);
      JsonNode list = Shape.requireList(node.path(field), prefix + field);
      for (int i = 0; i < list.size(); i++) {
        enter.accept(list.get(i), prefix + field + "[" + i + "]");
      }
    } else {
      enter.accept(node.path(step), prefix + step);
    }
  }
}
