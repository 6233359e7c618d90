package dev.podwright.audit;

import static java.util.Objects.requireNonNull;

import dev.podwright.engine.Outcome;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Counts verdicts by policy, user, namespace and workload. */
public final class AuditSummary {
  /** How many rows of each group are shown. */
  public static final int TOP = 10;

  /** A request that would be denied is not also counted as one that would be changed. */
  record Row(
      String name, long denied, long total, long wouldDeny, long wouldChange, long notChecked) {
    static Row of(String name, Set<Outcome> outcomes, long count) {
      boolean wouldDeny = outcomes.contains(Outcome.WOULD_DENY);
      return new Row(
          name,
          outcomes.contains(Outcome.DENIED) ? count : 0,
          count,
          wouldDeny ? count : 0,
          !wouldDeny && outcomes.contains(Outcome.WOULD_CHANGE) ? count : 0,
          outcomes.contains(Outcome.NOT_CHECKED) ? count : 0);
    }

    Row plus(Row other) {
      return new Row(
          name,
          denied + other.denied,
          total + other.total,
          wouldDeny + other.wouldDeny,
          wouldChange + other.wouldChange,
          notChecked + other.notChecked);
    }
  }

  private final Map<String, Map<String, Row>> groups = new LinkedHashMap<>();

  public AuditSummary() {
    List.of("policy", "user", "namespace", "workload")
        .forEach(group -> groups.put(group, new TreeMap<>()));
  }

  public void add(AuditEntry entry) {
    Set<Outcome> all = new HashSet<>();
    for (String policy : entry.policies()) {
      Set<Outcome> own = entry.outcomes().getOrDefault(policy, Set.of());
      count("policy", Row.of(policy, own, entry.count()));
      all.addAll(own);
    }
    count("user", Row.of(entry.user(), all, entry.count()));
    count("namespace", Row.of(entry.namespace(), all, entry.count()));
    count("workload", Row.of(entry.namespace() + "/" + entry.workload(), all, entry.count()));
  }

  private void count(String group, Row row) {
    requireNonNull(groups.get(group)).merge(row.name(), row, Row::plus);
  }

  /**
   * For each group, the rows with the most denials, real or would-be, and then the most verdicts.
   */
  Map<String, List<Row>> top() {
    Comparator<Row> order =
        Comparator.<Row>comparingLong(row -> row.denied() + row.wouldDeny())
            .thenComparingLong(Row::total)
            .reversed();
    Map<String, List<Row>> top = new LinkedHashMap<>();
    groups.forEach(
        (group, rows) -> top.put(group, rows.values().stream().sorted(order).limit(TOP).toList()));
    return top;
  }
}
