package dev.podwright.defaults;

import java.util.Optional;

/**
 * Why a default does not go with the rest of a pod.
 *
 * @param why a clause, such as "the container is privileged"
 * @param breaksPod whether the pod would be invalid or could not start. Otherwise the default would
 *     only override the submitter's choice, which a lock may
 */
record Conflict(String why, boolean breaksPod) {
  @SafeVarargs
  static Optional<Conflict> first(Optional<Conflict>... candidates) {
    for (Optional<Conflict> candidate : candidates) {
      if (candidate.isPresent()) {
        return candidate;
      }
    }
    return Optional.empty();
  }

  static Optional<Conflict> breaksIf(boolean condition, String why) {
    return condition ? Optional.of(new Conflict(why, true)) : Optional.empty();
  }

  static Optional<Conflict> overridesIf(boolean condition, String why) {
    return condition ? Optional.of(new Conflict(why, false)) : Optional.empty();
  }
}
