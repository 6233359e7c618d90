package dev.podwright.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Event;
import dev.podwright.support.RecordingApiServer;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CallerEventsTest {
  private final RecordingApiServer server = new RecordingApiServer();

  private void create() {
    new CallerEvents(server.cluster())
        .create(
            new Event(
                "ns",
                "e",
                new Event.Subject("v1", "Pod", "ns", "p", ""),
                Event.Type.Warning,
                "Why",
                "CREATE",
                "A note.",
                "host-1",
                Instant.EPOCH,
                Optional.empty(),
                Map.of(),
                Map.of()));
  }

  @Test
  void aCallerWhoMayUseTheNewApiNeedsOneRequest() {
    create();
    assertThat(server.calls()).containsExactly("POST apis/events.k8s.io/v1/namespaces/ns/events");
  }

  @Test
  void aForbiddenCallerFallsBackToTheCoreApiAndThenGivesUpQuietly() {
    server.answer(request -> 403);
    create();
    assertThat(server.calls())
        .containsExactly(
            "POST apis/events.k8s.io/v1/namespaces/ns/events", "POST api/v1/namespaces/ns/events");
  }

  @Test
  void anotherFailureIsThrownSoThatTheQueueRetries() {
    server.answer(request -> 503);
    assertThatThrownBy(this::create).isInstanceOf(ApiException.class);
  }
}
