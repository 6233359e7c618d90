package dev.podwright.scan;

import dev.podwright.api.PolicyStatus;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Outcome;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How many top-level workloads one policy has something to say about. Its status has these fields.
 *
 * @param violations for an exception, those that use it
 * @param wouldDeny those that could not replace their pods if it were enforced
 */
record ScanCounts(int violations, int wouldDeny, int wouldChange, int notChecked) {
  static final ScanCounts NONE = new ScanCounts(0, 0, 0, 0);

  /** By policy, such as {@code ImagePolicy/mcr-only}. */
  static Map<String, ScanCounts> of(List<ClusterScan.Subject> subjects) {
    Map<String, ScanCounts> counts = new HashMap<>();
    for (ClusterScan.Subject subject : subjects) {
      subject.findings().stream()
          .collect(
              Collectors.groupingBy(
                  finding ->
                      finding.exceptedBy().isEmpty() ? finding.policy() : finding.exceptedBy()))
          .forEach((policy, findings) -> counts.merge(policy, ofOne(findings), ScanCounts::plus));
    }
    return counts;
  }

  private static ScanCounts ofOne(List<Finding> findings) {
    Set<Outcome> outcomes =
        findings.stream()
            .flatMap(finding -> forNextPod(finding).stream())
            .collect(Collectors.toSet());
    boolean denied = outcomes.contains(Outcome.WOULD_DENY);
    return new ScanCounts(
        findings.stream().anyMatch(ScanCounts::isViolation) ? 1 : 0,
        denied ? 1 : 0,
        !denied && outcomes.contains(Outcome.WOULD_CHANGE) ? 1 : 0,
        !denied && outcomes.contains(Outcome.NOT_CHECKED) ? 1 : 0);
  }

  /** A pod that only lacks a change is replaced by one that gets it. */
  private static Optional<Outcome> forNextPod(Finding finding) {
    return finding
        .outcome()
        .map(
            outcome ->
                switch (outcome) {
                  case DENIED, WOULD_DENY ->
                      finding.reason() == Finding.Reason.NOT_MUTATED
                          ? Outcome.WOULD_CHANGE
                          : Outcome.WOULD_DENY;
                  case CHANGED, WOULD_CHANGE -> Outcome.WOULD_CHANGE;
                  case NOT_CHECKED -> outcome;
                });
  }

  static boolean isViolation(Finding finding) {
    return finding.level() != Finding.Level.NOT_CHECKED;
  }

  private ScanCounts plus(ScanCounts other) {
    return new ScanCounts(
        violations + other.violations,
        wouldDeny + other.wouldDeny,
        wouldChange + other.wouldChange,
        notChecked + other.notChecked);
  }

  boolean areIn(PolicyStatus status) {
    return Arrays.asList(
            status.violations(), status.wouldDeny(), status.wouldChange(), status.notChecked())
        .equals(List.of(violations, wouldDeny, wouldChange, notChecked));
  }
}
