package dev.podwright.api;

import org.jspecify.annotations.Nullable;

/** The fields that every policy on pods has. */
public interface PolicySpec {
  @Nullable Mode mode();

  @Nullable Integer priority();

  @Nullable Match match();

  @Nullable Match exclude();

  /** For a kind that can deny or warn. */
  default @Nullable String message() {
    return null;
  }
}
