package dev.podwright.workload;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One row of the table of workload kinds. */
public record WorkloadKind(Resource resource, Nature nature, List<TemplatePath> templatePaths) {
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
    /** Kubeflow Trainer's template for TrainJobs. It runs nothing itself. */
    TRAINING_RUNTIME,
    CLUSTER_TRAINING_RUNTIME
  }

  static WorkloadKind row(String apiVersion, String kind, Nature nature, TemplatePath... paths) {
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

  /** In a version that the table of kinds may not know. */
  public Resource resource(String apiVersion) {
    return new Resource(apiVersion, kind(), resource.plural());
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

  public boolean isTrainingRuntime() {
    return nature == Nature.TRAINING_RUNTIME || nature == Nature.CLUSTER_TRAINING_RUNTIME;
  }

  public boolean isNamespaced() {
    return nature != Nature.CLUSTER_TRAINING_RUNTIME;
  }

  /**
   * Live views of the object's pod templates. Whether a custom kind may go without one is for its
   * operator to say.
   *
   * @throws MalformedWorkloadException when a field that Podwright reads has the wrong type
   */
  public List<PodTemplate> templates(ObjectNode object) {

    if (isPod()) {
      FieldTypes.checkTemplate(object, "");
      return List.of(PodTemplate.of(object));
    }
    FieldTypes.checkMetadata(object);
    List<PodTemplate> found = new ArrayList<>();
    for (TemplatePath path : templatePaths) {
      walk(object, path, path.steps(), "", "", List.of(), found);
    }
    return found;
  }

  /** {@code key} is the one that the latest {@code *} stood for. */
  private void walk(
      ObjectNode node,
      TemplatePath route,
      List<String> steps,
      String key,
      String prefix,
      List<ObjectNode> parents,
      List<PodTemplate> found) {
    if (steps.isEmpty()) {
      if (isBuiltIn() || !node.path("spec").path("containers").isEmpty()) {
        FieldTypes.checkTemplate(node, prefix);
        found.add(
            new PodTemplate(
                node, prefix, parents, route.roleUnder(key), autoscalerImage(prefix, parents)));
      }
      return;
    }
    List<ObjectNode> trail = new ArrayList<>(parents);
    trail.add(node);
    String step = steps.get(0);
    Map<String, JsonNode> children = new LinkedHashMap<>();
    if (step.equals("*")) {
      node.properties().forEach(entry -> children.put(entry.getKey(), entry.getValue()));
    } else if (step.endsWith("[]")) {
      String field = step.substring(0, step.length() - 2);
      JsonNode list = FieldTypes.requireList(node.path(field), prefix + field);
      for (int i = 0; i < list.size(); i++) {
        children.put(field + "[" + i + "]", list.get(i));
      }
    } else {
      children.put(step, node.path(step));
    }
    children.forEach(
        (name, child) -> {
          if (isBuiltIn() || !Json.isUnset(child)) {
            walk(
                FieldTypes.requireMap(child, prefix + name),
                route,
                steps.subList(1, steps.size()),
                step.equals("*") ? name : key,
                prefix + name + ".",
                trail,
                found);
          }
        });
  }

  /** KubeRay adds the autoscaler's container to the head's pod. */
  private static List<ImageField> autoscalerImage(String prefix, List<ObjectNode> parents) {
    String head = "headGroupSpec.template.";
    String field = "autoscalerOptions";
    return prefix.endsWith(head)
            && parents.get(parents.size() - 2).get(field) instanceof ObjectNode options
        ? List.of(
            new ImageField(
                options,
                "image",
                field,
                () -> prefix.substring(0, prefix.length() - head.length()) + field))
        : List.of();
  }
}
