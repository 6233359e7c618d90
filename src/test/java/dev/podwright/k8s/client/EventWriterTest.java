package dev.podwright.k8s.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.RecordingApiServer;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EventWriterTest {
  private static final Event EVENT =
      new Event(
          "ns",
          "e",
          new Event.Subject("v1", "Pod", "ns", "p", "u"),
          Event.Type.Warning,
          "Why",
          "CREATE",
          "A note.",
          "host-1",
          Instant.parse("2030-01-01T00:00:00.5Z"),
          Optional.empty(),
          Map.of(),
          Map.of());
  private static final String COMMON =
      "kind: Event, metadata: {name: e, namespace: ns}, type: Warning, reason: Why";
  private static final String POD = "{apiVersion: v1, kind: Pod, namespace: ns, name: p, uid: u}";
  private static final String REPORTED =
      "action: CREATE, eventTime: '2030-01-01T00:00:00.500000Z', reportingInstance: host-1";

  private final RecordingApiServer server = new RecordingApiServer();

  private void assertSent(EventWriter.Format format, String path, String fields) {
    new EventWriter(server.cluster(), format, "part").create(EVENT);
    assertThat(server.requests)
        .containsExactly(
            new RecordingApiServer.Request(
                "POST",
                path + "/namespaces/ns/events",
                Yaml.object("{" + COMMON + ", " + fields + "}")));
  }

  @Test
  void writesToTheEventsApi() {
    assertSent(
        EventWriter.Format.EVENTS_V1,
        "apis/events.k8s.io/v1",
        "apiVersion: events.k8s.io/v1, note: A note., reportingController: podwright.dev/part, regarding: "
            + POD
            + ", "
            + REPORTED);
  }

  @Test
  void writesTheSameToTheCoreApi() {
    assertSent(
        EventWriter.Format.CORE_V1,
        "api/v1",
        "apiVersion: v1, message: A note., reportingComponent: podwright.dev/part, involvedObject: "
            + POD
            + ", "
            + REPORTED);
  }

  @Test
  void writesAsAKubeletDoes() {
    assertSent(
        EventWriter.Format.CORE_V1_FROM_NODE,
        "api/v1",
        "apiVersion: v1, message: A note., lastTimestamp: '2030-01-01T00:00:00Z', source: {component: podwright-part, host: host-1}, involvedObject: "
            + POD);
  }
}
