package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.CuratedImage;
import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * When a tag is resolved again. It follows from the object, so a check that finds nothing new
 * writes nothing.
 */
final class RefreshSchedule {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(10);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(15);

  private RefreshSchedule() {}

  /** Whether someone has edited the spec, or asked for a refresh, since the last check. */
  static boolean isAskedFor(JsonNode object) {
    CuratedImageStatus status = Statuses.read(object, CuratedImageStatus.class);
    return requireNonNullElse(status.observedGeneration(), -1L) != Meta.generation(object)
        || !Meta.annotation(object, CuratedImage.REFRESH)
            .equals(requireNonNullElse(status.observedRefresh(), ""));
  }

  /**
   * At whole intervals from its creation. After a failure, the pause is as long as it has been
   * failing.
   */
  static Instant next(JsonNode object, Duration interval, Instant lastChecked) {
    Instant since =
        PolicyStatus.Condition.find(
                Statuses.read(object, CuratedImageStatus.class).conditions(),
                DigestStatus.UP_TO_DATE)
            .flatMap(condition -> Statuses.time(condition.lastTransitionTime()))
            .orElse(lastChecked);
    Instant last = Collections.max(List.of(since, lastChecked));
    if (!DigestStatus.of(object).passed()) {
      return last.plus(
          Collections.min(
              List.of(
                  interval,
                  LONGEST_PAUSE,
                  Collections.max(List.of(FIRST_PAUSE, Duration.between(since, last))))));
    }
    Instant created = Json.instant(object.at("/metadata/creationTimestamp")).orElse(since);
    return created.plus(
        interval.multipliedBy(Duration.between(created, last).dividedBy(interval) + 1));
  }
}
