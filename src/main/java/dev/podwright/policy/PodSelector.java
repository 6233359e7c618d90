package dev.podwright.policy;

import dev.podwright.api.LabelSelector;
import dev.podwright.api.Match;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Text;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The pods that a policy applies to. */
public record PodSelector(@Nullable Match match, @Nullable Match exclude) {
  /** An {@code exclude} with no condition in it leaves nothing out. */
  public PodSelector {
    if (exclude != null && hasNoCondition(exclude)) {
      exclude = null;
    }
  }

  private static boolean hasNoCondition(Match match) {
    return (match.namespaces() == null || match.namespaces().isEmpty())
        && (match.nodeSelector() == null || match.nodeSelector().isEmpty())
        && isEmpty(match.namespaceSelector())
        && isEmpty(match.podSelector());
  }

  private static boolean isEmpty(@Nullable LabelSelector selector) {
    return selector == null
        || ((selector.matchLabels() == null || selector.matchLabels().isEmpty())
            && (selector.matchExpressions() == null || selector.matchExpressions().isEmpty()));
  }

  /** Everything about a pod that a selector can depend on. */
  public static List<JsonNode> inputsOf(PodTemplate pod) {
    return List.of(
        pod.node().path("metadata").path("labels"),
        pod.spec().path("nodeSelector"),
        pod.spec().path("affinity"));
  }

  /** The namespace's labels are asked for only when everything else matches. */
  boolean covers(String namespace, Supplier<Map<String, String>> namespaceLabels, PodTemplate pod) {
    return (match == null || mismatch(match, namespace, namespaceLabels, pod).isEmpty())
        && (exclude == null || !mismatch(exclude, namespace, namespaceLabels, pod).isEmpty());
  }

  /** Empty when it covers the pod. */
  public Optional<String> whyNot(
      String namespace, Supplier<Map<String, String>> namespaceLabels, PodTemplate pod) {
    if (covers(namespace, namespaceLabels, pod)) {
      return Optional.empty();
    }
    String field = match == null ? "" : mismatch(match, namespace, namespaceLabels, pod);
    return Optional.of(
        switch (field) {
          case "namespaces" ->
              "namespace " + Text.quote(namespace) + " is not among match.namespaces";
          case "nodeSelector" -> "the pod does not ask for the nodes of match.nodeSelector";
          case "podSelector" -> "the pod's labels do not meet match.podSelector";
          case "namespaceSelector" ->
              "the labels of namespace "
                  + Text.quote(namespace)
                  + " do not meet match.namespaceSelector";
          default -> "the pod meets every condition of exclude";
        });
  }

  /** The first field that the pod does not meet, or "". */
  private static String mismatch(
      Match match,
      String namespace,
      Supplier<Map<String, String>> namespaceLabels,
      PodTemplate pod) {
    List<String> namespaces = match.namespaces();
    Map<String, String> nodeLabels = match.nodeSelector();
    if (namespaces != null && !namespaces.isEmpty() && !Globs.anyMatches(namespaces, namespace)) {
      return "namespaces";
    }
    if (nodeLabels != null
        && !nodeLabels.entrySet().stream()
            .allMatch(label -> pod.asksForNodes(label.getKey(), label.getValue()))) {
      return "nodeSelector";
    }
    return !selects(match.podSelector(), pod::labels)
        ? "podSelector"
        : !selects(match.namespaceSelector(), namespaceLabels) ? "namespaceSelector" : "";
  }

  private static boolean selects(
      @Nullable LabelSelector selector, Supplier<Map<String, String>> source) {
    if (selector == null || isEmpty(selector)) {
      return true;
    }
    Map<String, String> labels = source.get();
    return (selector.matchLabels() == null
            || labels.entrySet().containsAll(selector.matchLabels().entrySet()))
        && (selector.matchExpressions() == null
            || selector.matchExpressions().stream()
                .allMatch(requirement -> holds(requirement, labels)));
  }

  private static boolean holds(LabelSelector.Requirement requirement, Map<String, String> labels) {
    String value = labels.get(requirement.key());
    boolean listed =
        value != null && requirement.values() != null && requirement.values().contains(value);
    return switch (requirement.operator()) {
      case In -> listed;
      case NotIn -> !listed;
      case Exists -> value != null;
      case DoesNotExist -> value == null;
    };
  }
}
