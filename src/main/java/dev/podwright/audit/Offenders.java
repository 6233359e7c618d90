package dev.podwright.audit;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.json.Json;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Counts verdicts by who and what they were about. */
public final class Offenders {
  private record Tally(long denied, long total) {}

  private final Map<String, Map<String, Tally>> tallies = new LinkedHashMap<>();

  public Offenders() {
    List.of("policy", "user", "namespace", "workload")
        .forEach(by -> tallies.put(by, new TreeMap<>()));
  }

  public void add(AuditEntry entry) {
    var tally = new Tally(entry.decision().equals("denied") ? entry.count() : 0, entry.count());
    BiConsumer<String, String> count =
        (by, name) ->
            requireNonNull(tallies.get(by))
                .merge(
                    name,
                    tally,
                    (one, other) -> new Tally(one.denied + other.denied, one.total + other.total));
    entry.policies().forEach(policy -> count.accept("policy", policy));
    count.accept("user", entry.user());
    count.accept("namespace", entry.namespace());
    count.accept("workload", entry.namespace() + "/" + entry.workload());
  }

  /** For each way of counting, those with the most denials, and then with the most verdicts. */
  public ObjectNode top(int limit) {
    ObjectNode top = Json.object();
    tallies.forEach(
        (by, byName) -> {
          ArrayNode rows = top.putArray(by);
          byName.entrySet().stream()
              .sorted(
                  Map.Entry.comparingByValue(
                      Comparator.comparingLong(Tally::denied)
                          .thenComparingLong(Tally::total)
                          .reversed()))
              .limit(limit)
              .forEach(
                  row ->
                      rows.addObject()
                          .put("name", row.getKey())
                          .put("denied", row.getValue().denied)
                          .put("total", row.getValue().total));
        });
    return top;
  }
}
