package dev.podwright.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.LabelSelector;
import dev.podwright.api.Match;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Narrows many policies down to those that could match a pod. Each is indexed by one thing that its
 * {@code match} requires.
 */
final class PolicyIndex {
  private enum By {
    NAMESPACE,
    NAMESPACE_PREFIX,
    POD_LABEL,
    NODE_LABEL,
    NAMESPACE_LABEL
  }

  private record Key(By by, String name, String value) {}

  private final Map<Key, BitSet> indexed = new HashMap<>();
  private final BitSet unindexed = new BitSet();
  private final Set<Integer> prefixLengths = new HashSet<>();
  private final Set<String> nodeLabels = new HashSet<>();
  private boolean asksForNamespaceLabels;

  PolicyIndex(List<Policy> policies) {
    for (int i = 0; i < policies.size(); i++) {
      if (policies.get(i).header().isNamespaced()) {
        continue;
      }
      Match match = policies.get(i).header().selector().match();
      List<Key> keys = match == null ? List.of() : keysOf(match);
      unindexed.set(i, keys.isEmpty());
      for (Key key : keys) {
        indexed.computeIfAbsent(key, unused -> new BitSet()).set(i);
        switch (key.by) {
          case NAMESPACE_PREFIX -> prefixLengths.add(key.name.length());
          case NODE_LABEL -> nodeLabels.add(key.name);
          case NAMESPACE_LABEL -> asksForNamespaceLabels = true;
          default -> {}
        }
      }
    }
  }

  /** A pod that matches has at least one of these. */
  private static List<Key> keysOf(Match match) {
    List<String> namespaces = requireNonNullElse(match.namespaces(), List.of());
    if (!namespaces.isEmpty() && namespaces.stream().noneMatch(glob -> glob.startsWith("*"))) {
      return namespaces.stream()
          .map(
              glob ->
                  glob.contains("*")
                      ? new Key(By.NAMESPACE_PREFIX, glob.substring(0, glob.indexOf('*')), "")
                      : new Key(By.NAMESPACE, glob, ""))
          .toList();
    }
    return Stream.of(
            keysOf(By.POD_LABEL, match.podSelector()),
            keysOf(By.NODE_LABEL, new LabelSelector(match.nodeSelector(), null)),
            keysOf(By.NAMESPACE_LABEL, match.namespaceSelector()))
        .filter(keys -> !keys.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  private static List<Key> keysOf(By by, @Nullable LabelSelector selector) {
    if (selector == null) {
      return List.of();
    }
    return Stream.concat(
            requireNonNullElse(selector.matchLabels(), Map.<String, String>of()).entrySet().stream()
                .map(label -> List.of(new Key(by, label.getKey(), label.getValue()))),
            requireNonNullElse(selector.matchExpressions(), List.<LabelSelector.Requirement>of())
                .stream()
                .filter(requirement -> requirement.operator() == LabelSelector.Operator.In)
                .map(
                    requirement ->
                        requireNonNull(requirement.values()).stream()
                            .map(value -> new Key(by, requirement.key(), value))
                            .toList()))
        .findFirst()
        .orElse(List.of());
  }

  /** Their positions. */
  BitSet candidates(SelectionTarget pod) {
    String namespace = pod.namespace();
    var found = (BitSet) unindexed.clone();
    if (indexed.isEmpty()) {
      return found;
    }
    add(found, By.NAMESPACE, namespace, "");
    for (int length : prefixLengths) {
      String prefix = namespace.substring(0, Math.min(length, namespace.length()));
      add(found, By.NAMESPACE_PREFIX, prefix, "");
    }
    pod.labels().forEach((key, value) -> add(found, By.POD_LABEL, key, value));
    nodeLabels.forEach(
        key ->
            pod.requiredNodeLabel(key).ifPresent(value -> add(found, By.NODE_LABEL, key, value)));
    if (asksForNamespaceLabels) {
      pod.namespaceLabels().forEach((key, value) -> add(found, By.NAMESPACE_LABEL, key, value));
    }
    return found;
  }

  private void add(BitSet found, By by, String name, String value) {
    BitSet positions = indexed.get(new Key(by, name, value));
    if (positions != null) {
      found.or(positions);
    }
  }
}
