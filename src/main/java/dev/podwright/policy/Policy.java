package dev.podwright.policy;

import dev.podwright.api.Mode;
import dev.podwright.api.PolicyKind;

/** A policy that has been checked and is ready to apply. */
public sealed interface Policy
    permits ImageRules, Hook, TrainerRule, Defaults, ExceptionRule, Curated, HealthRules {
  Header header();

  default String name() {
    return header().name();
  }

  default boolean enforced() {
    return header().mode() == Mode.Enforce;
  }

  /** Its name in messages and records, such as {@code ImagePolicy/mcr-only}. */
  default String id() {
    return header().kind().kind() + "/" + name();
  }

  /** What all policies have in common. */
  record Header(
      PolicyKind kind, String name, Mode mode, int priority, Selection selection, Lifting lifting) {
    public Header(PolicyKind kind, String name, Mode mode, int priority, Selection selection) {
      this(kind, name, mode, priority, selection, Lifting.NONE);
    }
  }
}
