package dev.podwright.nodes.health;

import dev.podwright.api.Api;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Statuses;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What is remembered about a new node while its start-up taint holds it. It is stored in an
 * annotation, which goes together with the taint.
 *
 * @param warmup the name of the NodeWarmup that holds it
 * @param waitingFor in words
 */
public record Hold(
    String warmup, Instant since, boolean passedCheck, Cause cause, String waitingFor) {
  static final String ANNOTATION = Api.GROUP + "/warmup";

  static final int MAX_TEXT_BYTES = 1024;

  /** The gravest of the things that a node waits for. */
  public enum Cause {
    IMAGES,
    CHECK,
    /** It is faulty, and the cap on tainted nodes is reached. */
    FAULT;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** People can edit the annotation, so one that cannot be read counts as not set. */
  static Optional<Hold> of(JsonNode node) {
    JsonNode json = Json.objectOrEmpty(Meta.annotation(node, ANNOTATION));
    return Statuses.time(Json.text(json, "since"))
        .map(
            since ->
                new Hold(
                    Text.cut(Json.text(json, "warmup"), MAX_TEXT_BYTES),
                    since,
                    json.path("passedCheck").booleanValue(false),
                    Stream.of(Cause.values())
                        .filter(cause -> cause.word().equals(Json.text(json, "cause")))
                        .findFirst()
                        .orElse(Cause.IMAGES),
                    Text.cut(Json.text(json, "waitingFor"), MAX_TEXT_BYTES)));
  }

  String toAnnotation() {
    return Json.object()
        .put("warmup", warmup)
        .put("since", since.toString())
        .put("passedCheck", passedCheck)
        .put("cause", cause.word())
        .put("waitingFor", waitingFor)
        .toString();
  }
}
