package dev.podwright.policy;

import dev.podwright.workload.PodTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A pod in its namespace, as selectors see it. Each thing is worked out once, however many policies
 * ask.
 */
public final class SelectionTarget {
  private final String namespace;
  private final Supplier<Map<String, String>> namespaceLabels;
  private final PodTemplate pod;
  private final Map<String, Optional<String>> nodeLabels = new HashMap<>();
  private @Nullable Map<String, String> labels;

  /** {@code namespaceLabels} is called only when a policy selects by them. */
  public SelectionTarget(
      String namespace, Supplier<Map<String, String>> namespaceLabels, PodTemplate pod) {
    this.namespace = namespace;
    this.namespaceLabels = namespaceLabels;
    this.pod = pod;
  }

  /** Everything about a pod that a selector can depend on. */
  public static List<JsonNode> inputsOf(PodTemplate pod) {
    return List.of(
        pod.node().path("metadata").path("labels"),
        pod.spec().path("nodeSelector"),
        pod.spec().path("affinity"));
  }

  String namespace() {
    return namespace;
  }

  Map<String, String> namespaceLabels() {
    return namespaceLabels.get();
  }

  Map<String, String> labels() {
    if (labels == null) {
      labels = pod.labels();
    }
    return labels;
  }

  Optional<String> requiredNodeLabel(String key) {
    return nodeLabels.computeIfAbsent(key, pod::requiredNodeLabel);
  }
}
