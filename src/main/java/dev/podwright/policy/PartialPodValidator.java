package dev.podwright.policy;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.base.validation.RecordValidator;
import dev.podwright.k8s.PodField;
import dev.podwright.k8s.Quantities;
import dev.podwright.workload.Container;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Holds a partial pod to Kubernetes' own types. The API server would drop a misspelt default in
 * silence, and refuse every pod over a mistyped one.
 */
public final class PartialPodValidator {
  private static final int MAX_CHARS = 32_768;
  private static final String SET_BY_KUBERNETES = "is worked out by Kubernetes. ";
  private static final Map<String, String> REFUSED =
      Map.of(
          "priority", SET_BY_KUBERNETES + "Set priorityClassName.",
          "preemptionPolicy", SET_BY_KUBERNETES + "Set priorityClassName.",
          "overhead", SET_BY_KUBERNETES + "Set runtimeClassName.",
          "serviceAccount", "is deprecated. Set serviceAccountName.",
          "automountServiceAccountToken",
              "is acted on before any webhook is asked. Set it on the ServiceAccount.",
          "restartPolicy", "is what tells a Job's pods from a Deployment's. Remove it.",
          "nodeName", "would bypass the scheduler. Set a nodeSelector.",
          "ephemeralContainers", "cannot be given to a new pod. Remove it.",
          "schedulingGates", "would hold every pod for ever. Remove it.");

  record Metadata(
      @Nullable Map<String, String> labels, @Nullable Map<String, String> annotations) {}

  private PartialPodValidator() {}

  public static void check(JsonNode pod, String at, FieldChecks checks) {
    if (pod.toString().length() > MAX_CHARS) {
      checks.problem(at, "is longer than " + MAX_CHARS + " characters as JSON. Keep it to that.");
      return;
    }
    RecordValidator.rejectUnknownFields(pod, List.of("metadata", "spec"), at, checks.problems());
    if (pod.hasNonNull("metadata")) {
      RecordValidator.read(pod.get("metadata"), Metadata.class, at + ".metadata", checks.problems())
          .ifPresent(metadata -> checkMetadata(metadata, at + ".metadata", checks));
    }
    check(pod.path("spec"), PodSpec.class, at + ".spec", checks);
    REFUSED.forEach(
        (field, why) -> {
          if (pod.path("spec").has(field)) {
            checks.problem(at + ".spec." + field, why);
          }
        });
  }

  private static void checkMetadata(Metadata metadata, String at, FieldChecks checks) {
    checks.checkLabels(metadata.labels(), at + ".labels");
    for (String key :
        requireNonNullElse(metadata.annotations(), Map.<String, String>of()).keySet()) {
      String field = at + ".annotations." + key;
      checks.name(key, field, FieldChecks.Name.LABEL_KEY);
      if (Annotations.RECORDS.contains(key)) {
        checks.problem(field, "is written by Podwright. Remove it.");
      }
    }
  }

  private static void check(JsonNode node, Type type, String at, FieldChecks checks) {
    if (Json.isUnset(node)) {
      return;
    }
    if (type instanceof ParameterizedType generic
        && generic.getRawType().equals(List.class)
        && node.isArray()) {
      Set<String> keys = new HashSet<>();
      for (int i = 0; i < node.size(); i++) {
        String item = at + "[" + i + "]";
        check(node.get(i), generic.getActualTypeArguments()[0], item, checks);
        checkItem(at.substring(at.lastIndexOf('.') + 1), node.get(i), keys)
            .ifPresent(why -> checks.problem(item, why));
      }
    } else if (type instanceof ParameterizedType generic
        && generic.getRawType().equals(Map.class)
        && node.isObject()) {
      Type values = generic.getActualTypeArguments()[1];
      node.forEachEntry((key, value) -> check(value, values, at + "." + key, checks));
    } else if (type.equals(Quantity.class)) {
      if (Quantities.parse(node).isEmpty()) {
        checks.problem(at, "must be a quantity, such as 500m or 2Gi.");
      }
    } else if (type.equals(IntOrString.class) || type.equals(Long.class)) {
      if (!node.isIntegralNumber() && (type.equals(Long.class) || !node.isString())) {
        checks.problem(at, "must be a whole number, without quotes or a unit.");
      }
    } else if (type instanceof Class<?> model
        && model.getName().startsWith("io.fabric8")
        && node.isObject()) {
      Map<String, Type> fields = new TreeMap<>();
      for (Field field : model.getDeclaredFields()) {
        JsonProperty property = field.getAnnotation(JsonProperty.class);
        if (property != null) {
          fields.put(property.value(), field.getGenericType());
        }
      }
      RecordValidator.rejectUnknownFields(node, fields.keySet(), at, checks.problems());
      fields.forEach(
          (name, fieldType) -> check(node.path(name), fieldType, at + "." + name, checks));
    } else {
      RecordValidator.checkType(node, type, at, checks.problems());
    }
  }

  private static Optional<String> checkItem(String list, JsonNode item, Set<String> keys) {
    if (!PodField.isKeyed(list)) {
      return Optional.empty();
    }
    String key = PodField.keyOf(list, item);
    boolean container = list.equals("containers") || list.equals("initContainers");
    if (!item.isObject() || (key.isBlank() && !list.equals("tolerations"))) {
      return Optional.of(
          "has nothing to tell it from other items. Give it its "
              + (list.equals("volumeMounts") ? "mountPath." : "name or key."));
    }
    if (!keys.add(key)) {
      return Optional.of("is there twice. Keep one, or join them.");
    }
    if (Json.text(item, "name").startsWith("podwright-")
        && (container || list.startsWith("volume"))) {
      return Optional.of("has a name that is reserved for Podwright. Choose another.");
    }
    if (container
        && (key.equals("*") || !item.has("image"))
        && Container.WHAT_IT_RUNS.stream().anyMatch(item::has)) {
      return Optional.of(
          "sets image, command or args, which only a container that is to be added can have. Give it a name and an image, or remove them.");
    }
    if (list.equals("volumeMounts") && !item.has("name")) {
      return Optional.of("names no volume. Give it a name.");
    }
    return Optional.empty();
  }
}
