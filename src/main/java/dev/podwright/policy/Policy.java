package dev.podwright.policy;

import dev.podwright.api.Mode;
import java.util.List;

/** A policy that has been checked and is ready to apply. */
public interface Policy {
  Header header();

  default String name() {
    return header().name();
  }

  /** Its name in messages and records, such as {@code ImagePolicy/mcr-only}. */
  default String id() {
    return header().type().kind() + "/" + name();
  }

  /** What its status says besides Ready, on an installation that has this helper image. */
  default List<StatusCondition> conditions(String helperImage) {
    return List.of();
  }

  /** A condition, without its time. */
  record StatusCondition(String type, boolean holds, String reason, String message) {}

  /** What all policies have in common. */
  record Header(PolicyType<?> type, String name, Mode mode, int priority, PodSelector selector) {}
}
