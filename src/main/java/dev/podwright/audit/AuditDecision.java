package dev.podwright.audit;

import dev.podwright.engine.Finding;
import java.util.Locale;

/** What became of a request, in the word that the audit log and Events use. */
public enum AuditDecision {
  DENIED,
  WARNED,
  AUDITED,
  EXCEPTED,
  CHANGED;

  private final String word = name().toLowerCase(Locale.ROOT);

  static AuditDecision of(Finding.Level level) {
    return switch (level) {
      case DENY -> DENIED;
      case WARN -> WARNED;
      case AUDIT, NOT_CHECKED -> AUDITED;
      case EXCEPTED -> EXCEPTED;
      case CHANGED -> CHANGED;
    };
  }

  String word() {
    return word;
  }

  /** As in an Event's reason and label. */
  String capitalized() {
    return name().charAt(0) + word.substring(1);
  }
}
