package dev.podwright.audit;

import dev.podwright.api.Api;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/** What every Event of {@code events.k8s.io/v1} has. */
public final class EventJson {
  /** The API server refuses a longer note. */
  static final int MAX_NOTE_BYTES = 1024;

  static final DateTimeFormatter MICRO_TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private EventJson() {}

  public static ObjectNode of(
      String name, String namespace, String component, String instance, Instant time) {
    ObjectNode event = Resource.EVENTS.newObject();
    event.putObject("metadata").put("name", name).put("namespace", namespace);
    return event
        .put("eventTime", MICRO_TIME.format(time))
        .put("reportingController", Api.GROUP + "/" + component)
        .put("reportingInstance", Text.cut(instance, 128));
  }

  public static String note(String text) {
    return Text.cut(Text.printable(text), MAX_NOTE_BYTES);
  }
}
