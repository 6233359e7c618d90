package dev.podwright.webhook;

import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Fits warnings into what the API server passes on. Once a request has more than 4,096 characters
 * of them, it cuts each to 256 and drops the rest without a word.
 */
final class Warnings {
  /** A workload's request has the answers of the mutating and of the validating webhook. */
  static final int MAX_CHARS = 2000;

  private static final int LAST_LINE_CHARS = 100;

  private record Ranked(String message, int earlierOfItsPolicy) {}

  private Warnings() {}

  /**
   * Where not all fit, each policy's first warning goes before any policy's second, and what would
   * be denied before what would be changed.
   */
  static List<String> ofFindings(List<Finding> findings) {
    List<String> messages = findings.stream().map(Finding::message).toList();
    if (length(messages) <= MAX_CHARS) {
      return messages;
    }
    Map<String, Integer> counts = new HashMap<>();
    List<Ranked> ranked = new ArrayList<>();
    for (Finding finding :
        findings.stream().sorted(Comparator.comparingInt(Warnings::urgency)).toList()) {
      ranked.add(new Ranked(finding.message(), counts.merge(finding.policy(), 1, Integer::sum)));
    }
    // The sort is stable, so the most urgent still come first among equals.
    ranked.sort(Comparator.comparingInt(Ranked::earlierOfItsPolicy));
    return fit(ranked.stream().map(Ranked::message).toList());
  }

  /** The first that fit, and a line that counts the others. */
  static List<String> fit(List<String> messages) {
    if (length(messages) <= MAX_CHARS) {
      return messages;
    }
    int room = MAX_CHARS - LAST_LINE_CHARS;
    List<String> kept = new ArrayList<>(List.of(Text.cut(messages.get(0), room)));
    while (kept.size() < messages.size()
        && length(kept) + messages.get(kept.size()).length() <= room) {
      kept.add(messages.get(kept.size()));
    }
    if (kept.size() < messages.size()) {
      kept.add(
          "Podwright has "
              + Text.count(messages.size() - kept.size(), "more warning", "more warnings")
              + ". `podwright check` shows them all.");
    }
    return kept;
  }

  private static int urgency(Finding finding) {
    return switch (finding.reason()) {
      case CHANGE -> 2;
      case NO_EFFECT, UNDECIDED -> 1;
      default -> 0;
    };
  }

  private static int length(List<String> messages) {
    return messages.stream().mapToInt(String::length).sum();
  }
}
