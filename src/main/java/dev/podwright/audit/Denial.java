package dev.podwright.audit;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.DenialHistorySpec;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One entry of a namespace's history: a denial, and its repeats on the same day. */
record Denial(Key key, Instant first, Instant last, int count) {
  private static final int MAX_NAME_BYTES = 253;
  private static final int MAX_MESSAGE_BYTES = 1024;
  private static final int MAX_POLICIES = 10;

  /** Denials that have all this in common are repeats. */
  record Key(
      LocalDate day,
      String user,
      String kind,
      String name,
      List<String> policies,
      String message) {}

  static Denial of(Verdict verdict) {
    List<Finding> findings = verdict.findingsAt(Finding.Level.DENY);
    Instant time = verdict.time().truncatedTo(ChronoUnit.MILLIS);
    return new Denial(
        new Key(
            dayOf(time),
            Text.cut(verdict.user(), MAX_NAME_BYTES),
            Text.cut(verdict.subject().kind(), MAX_NAME_BYTES),
            Text.cut(verdict.subject().name(), MAX_NAME_BYTES),
            findings.stream().map(Finding::policy).distinct().limit(MAX_POLICIES).toList(),
            Text.cut(
                findings.stream().map(Finding::detail).collect(joining(" ")), MAX_MESSAGE_BYTES)),
        time,
        time,
        1);
  }

  /** Empty for an entry whose times cannot be read. */
  static Optional<Denial> read(JsonNode entry) {
    Optional<Instant> first = Json.instant(entry.path("first"));
    Optional<Instant> last = Json.instant(entry.path("last"));
    if (first.isEmpty() || last.isEmpty()) {
      return Optional.empty();
    }
    var key =
        new Key(
            dayOf(first.get()),
            Json.text(entry, "user"),
            Json.text(entry, "kind"),
            Json.text(entry, "name"),
            Json.strings(entry.path("policies")),
            Json.text(entry, "message"));
    return Optional.of(new Denial(key, first.get(), last.get(), entry.path("count").intValue(1)));
  }

  static LocalDate dayOf(Instant time) {
    return LocalDate.ofInstant(time, ZoneOffset.UTC);
  }

  DenialHistorySpec.Entry toEntry() {
    return new DenialHistorySpec.Entry(
        first.toString(),
        last.toString(),
        count,
        key.user(),
        key.kind(),
        key.name(),
        key.policies(),
        key.message());
  }

  Denial plus(Denial repeat) {
    return new Denial(
        key,
        Collections.min(List.of(first, repeat.first)),
        Collections.max(List.of(last, repeat.last)),
        (int) Math.min(Integer.MAX_VALUE, (long) count + repeat.count));
  }
}
