package dev.podwright.feature.defaults;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.Question;
import dev.podwright.k8s.PodField;
import dev.podwright.k8s.Resource;
import dev.podwright.workload.PodTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Puts defaults into one pod, under the values that it has. */
record DefaultsFiller(PodReview review, PodTemplate pod) {
  private static final Resource PRIORITY_CLASSES =
      new Resource("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses");

  /** Returns those that went in. */
  List<MergedDefaults.Default> fill(List<MergedDefaults.Default> defaults) {
    List<MergedDefaults.Default> filled = new ArrayList<>();
    JsonNode submitted = pod.node().deepCopy();
    Map<PodField, Integer> inserted = new HashMap<>();
    for (MergedDefaults.Default next : defaults) {
      PodField field = next.field();
      if (hasPlace(next, pod)
          && isOpen(field)
          && !PodValues.is(field.in(pod.node()), field, next.value())
          && (next.locked() || !clashes(next, submitted))) {
        String name = field.last().field();
        // The submitter's variables can then refer to these, and their envFrom outranks this one.
        int index =
            name.startsWith("env")
                ? inserted.merge(field.sibling(name), 1, Integer::sum) - 1
                : Integer.MAX_VALUE;
        field.set(pod.node(), next.value(), index);
        filled.add(next);
        // Kubernetes worked these out from the value that is now replaced, and does so again.
        if (field.steps().size() == 2 && name.equals("priorityClassName")) {
          pod.spec().remove(List.of("priority", "preemptionPolicy"));
        } else if (field.steps().size() == 2 && name.equals("serviceAccountName")) {
          pod.spec().remove("serviceAccount");
        }
      }
    }
    return filled;
  }

  /** Whether the pod has the container that it is for, and the volume that it mounts. */
  static boolean hasPlace(MergedDefaults.Default next, PodTemplate pod) {
    PodField field = next.field();
    return field.isContainer()
        || (field
                .container()
                .filter(container -> container.in(pod.node()).isMissingNode())
                .isEmpty()
            && (!field.last().field().equals("volumeMounts")
                || Edits.indexOfNamed(pod.spec().path("volumes"), Json.text(next.value(), "name"))
                    >= 0));
  }

  private boolean isOpen(PodField field) {
    return PodValues.isOpen(field, pod.node())
        || (field.last().field().equals("priorityClassName")
            && review
                .ask(
                    new Question.StoredObject(
                        PRIORITY_CLASSES, "", Json.text(field.in(pod.node())), ""))
                .found()
                .filter(found -> found.path("globalDefault").booleanValue(false))
                .isPresent());
  }

  /** A container's own limit is its request too, and no limit may lie under its own request. */
  private static boolean clashes(MergedDefaults.Default next, JsonNode submitted) {
    PodField bound = next.field().parent();
    String resource = next.field().last().field();
    return switch (bound.last().field()) {
      case "requests" -> bound.sibling("limits").in(submitted).has(resource);
      case "limits" ->
          PodValues.compare(next.value(), bound.sibling("requests").in(submitted).path(resource))
                  .orElse(0)
              < 0;
      default -> false;
    };
  }
}
