package dev.podwright.k8s.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.client.EventWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records the controllers' Events. An Event's name is derived from its object, reason and note, so
 * a repeat is not stored twice, even by a new leader.
 */
public final class EventRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(EventRecorder.class);

  private final EventWriter writer;
  private final String instance;
  private final Cache<String, Boolean> sent =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(30)).build();

  public EventRecorder(Cluster cluster, String instance) {
    this.writer = new EventWriter(cluster, EventWriter.Format.EVENTS_V1, "controller");
    this.instance = instance;
  }

  /** Does not wait, and does not fail: an Event is never worth holding up the work for. */
  public void record(Resource resource, ObjectRef object, PlannedEvent planned) {
    String name =
        "podwright."
            + UUID.nameUUIDFromBytes(
                (object.uid() + planned.reason() + planned.note()).getBytes(UTF_8));
    if (sent.asMap().putIfAbsent(name, true) != null) {
      return;
    }
    String namespace = object.namespace().isEmpty() ? "default" : object.namespace();
    var event =
        new Event(
            namespace,
            name,
            Event.Subject.of(resource, object),
            planned.type(),
            planned.reason(),
            "Reconcile",
            Event.asNote(planned.note()),
            instance,
            Instant.now(),
            Optional.empty(),
            Map.of(),
            Map.of());
    var unused =
        writer
            .send(event)
            .whenComplete(
                (created, error) -> {
                  if (error != null && ApiException.statusOf(error) != 409) {
                    sent.invalidate(name);
                    LOG.warn(
                        "Cannot create an Event in namespace {}: {}",
                        namespace,
                        Text.reason(error));
                  }
                });
  }
}
