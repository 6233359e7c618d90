package dev.podwright.workload;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The one definition of an update that changes what runs. Any other update is never mutated, and
 * passes unless it breaks a lock, even on a workload that breaks today's policies, so that it can
 * always be scaled, suspended and cleaned up. The chart's match conditions say the same in CEL, and
 * a test holds them to this.
 */
public record WorkloadUpdate(WorkloadKind kind, ObjectNode stored, ObjectNode object) {
  private static final List<String> POD_FIELDS =
      List.of("containers", "initContainers", "ephemeralContainers", "volumes", "resources");
  private static final Set<String> SCALE_FIELDS =
      Set.of(
          "suspend",
          "paused",
          "replicas",
          "minReplicas",
          "maxReplicas",
          "scaleStrategy",
          "parallelism");
  private static final Set<String> METADATA_FIELDS =
      Set.of("labels", "annotations", "finalizers", "ownerReferences", "resourceVersion", "uid");

  public boolean changesWhatRuns() {
    if (kind.isPod()) {
      Set<JsonNode> tolerations =
          object.path("spec").path("tolerations").valueStream().collect(Collectors.toSet());
      return changesContainers(stored, object)
          || !stored.path("spec").path("tolerations").valueStream().allMatch(tolerations::contains);
    }
    return changesOwnAnnotations(stored, object)
        || !templates(stored).equals(templates(object))
        || (!kind.isBuiltIn()
            && !withoutScale(stored.path("spec")).equals(withoutScale(object.path("spec"))));
  }

  /**
   * Whether it is validated even if it leaves what runs alone: a label or an annotation may be
   * locked, and an operator reads all of its workload.
   */
  public boolean changesWhatIsJudged() {
    JsonNode before = stored.path("metadata");
    JsonNode after = object.path("metadata");
    Map<String, String> had = Json.stringMap(before.path("annotations"));
    Map<String, String> has = Json.stringMap(after.path("annotations"));
    boolean relabels =
        !Json.stringMap(before.path("labels")).equals(Json.stringMap(after.path("labels")));
    if (kind.isPod()) {
      return relabels || !has.entrySet().containsAll(had.entrySet());
    }
    return !kind.isBuiltIn()
        && (relabels || !has.equals(had) || !stored.path("spec").equals(object.path("spec")));
  }

  /**
   * Whether it changes the containers or the code of one template, and not just where its pods are
   * placed. Kueue edits the placement of an operator's templates as it suspends and resumes a job.
   */
  public static boolean changesWhatRunsIn(PodTemplate before, PodTemplate after) {
    return changesContainers(before.node(), after.node())
        || !before.imagesByKey().equals(after.imagesByKey())
        || changesOwnAnnotations(before.node(), after.node());
  }

  /** Whether a merge patch, strategic or not, needs no review on any object of this kind. */
  public static boolean isNeverReviewed(WorkloadKind kind, JsonNode patch) {
    if ((kind.isPod() || !kind.isBuiltIn())
        && (patch.path("metadata").has("labels") || patch.path("metadata").has("annotations"))) {
      return false;
    }
    JsonNode annotations = patch.path("metadata").path("annotations");
    return hasOnly(patch, Set.of("metadata", "spec"))
        && hasOnly(patch.path("metadata"), METADATA_FIELDS)
        && hasOnly(patch.path("spec"), SCALE_FIELDS)
        && (annotations.isMissingNode() || annotations.isObject())
        && annotations.propertyNames().stream().noneMatch(key -> key.startsWith("$") || isOwn(key));
  }

  private static boolean hasOnly(JsonNode node, Set<String> fields) {
    return node.isMissingNode() || (node.isObject() && fields.containsAll(node.propertyNames()));
  }

  private static boolean changesContainers(JsonNode before, JsonNode after) {
    return POD_FIELDS.stream()
        .anyMatch(field -> !before.path("spec").path(field).equals(after.path("spec").path(field)));
  }

  /** Whether any of Podwright's annotations differs between two versions of an object. */
  public static boolean changesOwnAnnotations(JsonNode before, JsonNode after) {
    return !ownAnnotations(before).equals(ownAnnotations(after));
  }

  private static Map<String, String> ownAnnotations(JsonNode object) {
    Map<String, String> annotations = Json.stringMap(object.path("metadata").path("annotations"));
    annotations.keySet().removeIf(key -> !isOwn(key));
    return annotations;
  }

  /** Whether the annotation is one of Podwright's. */
  private static boolean isOwn(String annotation) {
    return annotation.startsWith(Api.GROUP + "/");
  }

  private List<ObjectNode> templates(ObjectNode version) {
    return kind.templates(version).stream().map(PodTemplate::node).toList();
  }

  private static JsonNode withoutScale(JsonNode spec) {
    JsonNode copy = spec.deepCopy();
    removeScale(copy);
    return copy;
  }

  private static void removeScale(JsonNode node) {
    if (node instanceof ObjectNode map) {
      map.remove(SCALE_FIELDS);
    }
    node.forEach(WorkloadUpdate::removeScale);
  }
}
