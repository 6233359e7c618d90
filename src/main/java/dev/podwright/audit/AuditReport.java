package dev.podwright.audit;

import dev.podwright.base.json.Json;
import dev.podwright.console.Table;
import java.io.PrintStream;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;

/** The output of {@code podwright audit}, as a table or as JSON. */
public final class AuditReport {
  private final PrintStream out;
  private final boolean json;
  private final Table table;

  public AuditReport(PrintStream out, boolean json) {
    this.out = out;
    this.json = json;
    this.table =
        new Table(
            out, "TIME", "COUNT", "DECISION", "NAMESPACE", "WORKLOAD", "USER", "POLICY", "MESSAGE");
  }

  /** Oldest first. A table with no rows is not printed. */
  public void printAll(List<AuditEntry> entries) {
    List<AuditEntry> sorted =
        entries.stream().sorted(Comparator.comparing(AuditEntry::time)).toList();
    if (json) {
      out.println(
          Json.MAPPER
              .createArrayNode()
              .addAll(sorted.stream().map(AuditEntry::toJson).toList())
              .toPrettyString());
    } else if (!sorted.isEmpty()) {
      sorted.forEach(this::addRow);
      table.flush();
    }
  }

  /** Prints one more entry at once, on one line. */
  public void printNext(AuditEntry entry) {
    if (json) {
      out.println(entry.toJson());
    } else {
      addRow(entry);
      table.flush();
    }
  }

  public void printSummary(AuditSummary summary) {
    if (json) {
      out.println(Json.MAPPER.valueToTree(summary.top()).toPrettyString());
      return;
    }
    var counts =
        new Table(
            out, "BY", "NAME", "DENIED", "TOTAL", "WOULD-DENY", "WOULD-CHANGE", "NOT-CHECKED");
    for (var group : summary.top().entrySet()) {
      for (AuditSummary.Row row : group.getValue()) {
        counts.add(
            group.getKey(),
            row.name(),
            Long.toString(row.denied()),
            Long.toString(row.total()),
            Long.toString(row.wouldDeny()),
            Long.toString(row.wouldChange()),
            Long.toString(row.notChecked()));
      }
    }
    counts.flush();
  }

  private void addRow(AuditEntry entry) {
    table.add(
        entry.time().truncatedTo(ChronoUnit.SECONDS).toString(),
        Integer.toString(entry.count()),
        entry.decision(),
        entry.namespace(),
        entry.workload(),
        entry.user(),
        String.join(",", entry.policies()),
        entry.message());
  }
}
