package dev.podwright.kube;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Converts between the status records of Podwright's own kinds and what the API server stores. */
public final class Statuses {
  private static final int MAX_PROBLEM_BYTES = 4096;
  private static final ObjectReader READER =
      Json.MAPPER.reader().with(EnumFeature.READ_UNKNOWN_ENUM_VALUES_AS_NULL);

  private Statuses() {}

  /** An object with no status gives a record whose fields are all null. */
  public static <S extends Record> S read(JsonNode object, Class<S> type) {
    return READER.treeToValue(
        object.get("status") instanceof ObjectNode status ? status : Json.object(), type);
  }

  /** Empty for a field that is unset, or holds no time. */
  public static Optional<Instant> time(@Nullable String field) {
    return field == null ? Optional.empty() : Json.instant(StringNode.valueOf(field));
  }

  /** As the API server gives it back: without nulls, and with plain numbers. */
  public static JsonNode json(Record status) {
    return ((ObjectNode) Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(status)))
        .removeNulls();
  }

  /** Writes the status only if it differs from the object's, and says whether it did. */
  public static boolean write(Cluster cluster, Resource resource, JsonNode object, Record status) {
    if (status.equals(read(object, status.getClass()))) {
      return false;
    }
    Cluster.await(cluster.setStatus(resource, object, json(status)));
    return true;
  }

  /** The message for an invalid spec, which can be saved while the webhook is down. */
  public static String unusable(List<Problem> problems) {
    return "The spec cannot be used, and nothing is changed until it is mended. "
        + describe(problems);
  }

  static String describe(List<Problem> problems) {
    return Text.cut(
        problems.stream().map(Problem::toString).collect(joining(" ")), MAX_PROBLEM_BYTES);
  }
}
