package dev.podwright.audit;

import dev.podwright.base.text.Globs;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/**
 * Which verdicts {@code podwright audit} shows.
 *
 * @param namespace empty for all
 * @param user a glob
 * @param policy a glob for NAME or KIND/NAME, in any letter case
 * @param decisions empty for all
 */
public record AuditFilter(
    Instant from,
    Instant to,
    String namespace,
    String user,
    String policy,
    List<AuditDecision> decisions,
    boolean includeDryRuns) {
  public boolean matches(AuditEntry entry) {
    return !entry.time().isBefore(from)
        && !entry.first().isAfter(to)
        && (includeDryRuns || !entry.dryRun())
        && (namespace.isEmpty() || entry.namespace().equals(namespace))
        && Globs.matches(user, entry.user())
        && (decisions.isEmpty() || decisions.stream().anyMatch(entry::was))
        && entry.policies().stream().anyMatch(this::matchesPolicy);
  }

  private boolean matchesPolicy(String id) {
    String glob = policy.toLowerCase(Locale.ROOT);
    String lower = id.toLowerCase(Locale.ROOT);
    return Globs.matches(glob, lower)
        || Globs.matches(glob, lower.substring(lower.indexOf('/') + 1));
  }
}
