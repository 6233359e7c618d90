package dev.podwright.k8s.client;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Converts between the status records of Podwright's own kinds and what the API server stores. */
public final class Statuses {
  private static final int MAX_PROBLEM_BYTES = 4096;
  private static final Instant END_OF_TIME = Instant.parse("9999-12-31T23:59:59Z");
  private static final ObjectReader READER =
      Json.MAPPER.reader().with(EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL);

  private Statuses() {}

  /**
   * An object with no status gives a record whose fields are all null. A field that cannot be read
   * is null too.
   */
  public static <S extends Record> S read(JsonNode object, Class<S> type) {
    return bind(object.get("status") instanceof ObjectNode stored ? stored : Json.object(), type);
  }

  /** The same for state that is stored elsewhere, such as in an annotation. */
  public static <S extends Record> S bind(ObjectNode status, Class<S> type) {
    return parse(status, type).orElseGet(() -> READER.treeToValue(readable(status, type), type));
  }

  private static ObjectNode readable(ObjectNode status, Class<? extends Record> type) {
    ObjectNode fields = Json.object();
    for (String name : status.propertyNames()) {
      if (parse(Json.object().set(name, status.get(name)), type).isPresent()) {
        fields.set(name, status.get(name));
      }
    }
    return fields;
  }

  private static <S extends Record> Optional<S> parse(JsonNode status, Class<S> type) {
    try {
      return Optional.of(READER.treeToValue(status, type));
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }

  /** Empty for a field that is unset, or holds no time between the years 1970 and 9999. */
  public static Optional<Instant> time(@Nullable String field) {
    return field == null
        ? Optional.empty()
        : Json.instant(StringNode.valueOf(field))
            .filter(time -> !time.isBefore(Instant.EPOCH) && time.isBefore(END_OF_TIME));
  }

  /** As the API server gives it back: without nulls, and with plain numbers. */
  public static JsonNode json(Record status) {
    return ((ObjectNode) Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(status)))
        .removeNulls();
  }

  /** The message for an invalid spec, which can be saved while the webhook is down. */
  public static String unusable(List<Problem> problems) {
    return "The spec cannot be used, and nothing is changed until it is fixed. "
        + describe(problems);
  }

  public static String describe(List<Problem> problems) {
    return Text.cut(
        problems.stream().map(Problem::toString).collect(joining(" ")), MAX_PROBLEM_BYTES);
  }
}
