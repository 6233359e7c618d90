package dev.podwright.prepull;

import dev.podwright.api.CuratedImage;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.reconcile.Statuses;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * When a tag is resolved again. It follows from the object, so a check that finds nothing new
 * writes nothing.
 */
final class Schedule {
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(10);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(15);

  private Schedule() {}

  /** Whether someone has edited the spec, or asked for a refresh, since the last check. */
  static boolean isAskedFor(JsonNode object) {
    JsonNode status = object.path("status");
    return status.path("observedGeneration").longValue(-1) != Meta.generation(object)
        || !Json.text(status, "observedRefresh")
            .equals(Meta.annotation(object, CuratedImage.REFRESH));
  }

  /**
   * At whole intervals from its creation. After a failure, the pause is as long as it has been
   * failing.
   */
  static Instant next(JsonNode object, Duration interval, Instant lastChecked) {
    Instant since =
        Json.instant(Statuses.condition(object, Standing.UP_TO_DATE).path("lastTransitionTime"))
            .orElse(lastChecked);
    Instant last = Collections.max(List.of(since, lastChecked));
    if (!Standing.of(object).passed()) {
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
