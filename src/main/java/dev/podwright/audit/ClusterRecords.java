package dev.podwright.audit;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.EventFeed;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What a cluster holds of past verdicts: denials in the histories, and all kinds in Events.
 *
 * @param namespace empty for all
 * @param warn hears of what the answer lacks
 */
public record ClusterRecords(Cluster cluster, String namespace, Consumer<String> warn) {
  /**
   * Gives each verdict once. {@code from} decides which gaps in the histories are worth a warning.
   */
  public void read(Instant from, Consumer<AuditEntry> each) {
    Set<List<Object>> inHistory = new HashSet<>();
    readHistories(
        from,
        entry -> {
          inHistory.add(key(entry));
          each.accept(entry);
        });
    // The proxy's denials, and those of the last few seconds, are in Events alone.
    new EventFeed(cluster, namespace, VerdictEvent.KEY)
        .list(
            event ->
                AuditEntry.ofEvent(event)
                    .filter(
                        entry ->
                            !entry.was(AuditDecision.DENIED) || !inHistory.contains(key(entry)))
                    .ifPresent(each));
  }

  private void readHistories(Instant from, Consumer<AuditEntry> each) {
    String without = ", so only the denials that still have an Event are shown.";
    try {
      boolean served =
          new HistoryStore(cluster)
              .forEach(
                  namespace,
                  (name, denials) -> {
                    denials.all().forEach(denial -> each.accept(AuditEntry.ofDenial(name, denial)));
                    if (denials.dropped() > 0 && !denials.lastDropped().isBefore(from)) {
                      warn.accept(
                          "the history of namespace "
                              + name
                              + " had no room for "
                              + Text.count(denials.dropped(), "denial", "denials")
                              + ", the last at "
                              + denials.lastDropped().truncatedTo(ChronoUnit.SECONDS)
                              + ". The webhook's log has them all.");
                    }
                  });
      if (!served) {
        warn.accept("the cluster has no DenialHistory CRD" + without);
      }
    } catch (ApiException e) {
      if (ApiException.statusOf(e) != 403) {
        throw e;
      }
      warn.accept("you may not list denialhistories here" + without);
    }
  }

  private static List<Object> key(AuditEntry entry) {
    return List.of(
        entry.namespace(),
        entry.workload(),
        entry.user(),
        entry.policies().stream().findFirst(),
        Denial.dayOf(entry.time()));
  }
}
