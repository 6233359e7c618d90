package dev.podwright.k8s.client;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The objects that a {@link JsonWatch} has seen, by name and by a key of the caller's choice. */
final class ObjectIndex {
  private record Entry(String key, JsonNode object) {}

  private final Function<JsonNode, String> keyOf;
  private final Map<String, Entry> byName = new HashMap<>();
  private final Map<String, Set<String>> namesByKey = new HashMap<>();

  ObjectIndex(Function<JsonNode, String> keyOf) {
    this.keyOf = keyOf;
  }

  synchronized Optional<JsonNode> get(String name) {
    return Optional.ofNullable(byName.get(name)).map(Entry::object);
  }

  /** In order of name. */
  synchronized List<JsonNode> withKey(String key) {
    return namesByKey.getOrDefault(key, Set.of()).stream()
        .map(name -> requireNonNull(byName.get(name)).object())
        .toList();
  }

  synchronized Set<String> names() {
    return new HashSet<>(byName.keySet());
  }

  synchronized List<JsonNode> all() {
    return byName.values().stream().map(Entry::object).toList();
  }

  /** Stores an object, or removes it when given null. Returns the keys whose groups changed. */
  synchronized Set<String> update(String name, @Nullable JsonNode object) {
    Entry after = object == null ? null : new Entry(keyOf.apply(object), object);
    Entry before = after == null ? byName.remove(name) : byName.put(name, after);
    Set<String> keys = new HashSet<>();
    if (before != null && !before.equals(after)) {
      keys.add(before.key());
      namesByKey.computeIfPresent(
          before.key(), (key, names) -> names.remove(name) && names.isEmpty() ? null : names);
    }
    if (after != null && !after.equals(before)) {
      keys.add(after.key());
      namesByKey.computeIfAbsent(after.key(), key -> new TreeSet<>()).add(name);
    }
    return keys;
  }
}
