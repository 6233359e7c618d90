package dev.podwright.audit;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts verdicts by policy, user, namespace and workload. */
public final class AuditSummary {
  /** How many rows of each group are shown. */
  public static final int TOP = 10;

  record Row(String name, long denied, long total) {
    Row plus(Row other) {
      return new Row(name, denied + other.denied, total + other.total);
    }
  }

  private final Map<String, Map<String, Row>> groups = new LinkedHashMap<>();

  public AuditSummary() {
    List.of("policy", "user", "namespace", "workload")
        .forEach(group -> groups.put(group, new TreeMap<>()));
  }

  public void add(AuditEntry entry) {
    entry.policies().forEach(policy -> count("policy", policy, entry));
    count("user", entry.user(), entry);
    count("namespace", entry.namespace(), entry);
    count("workload", entry.namespace() + "/" + entry.workload(), entry);
  }

  private void count(String group, String name, AuditEntry entry) {
    var row = new Row(name, entry.was(AuditDecision.DENIED) ? entry.count() : 0, entry.count());
    requireNonNull(groups.get(group)).merge(name, row, Row::plus);
  }

  /** For each group, the rows with the most denials, and then with the most verdicts. */
  Map<String, List<Row>> top() {
    Comparator<Row> order =
        Comparator.comparingLong(Row::denied).thenComparingLong(Row::total).reversed();
    Map<String, List<Row>> top = new LinkedHashMap<>();
    groups.forEach(
        (group, rows) -> top.put(group, rows.values().stream().sorted(order).limit(TOP).toList()));
    return top;
  }
}
