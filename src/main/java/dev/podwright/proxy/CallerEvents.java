package dev.podwright.proxy;

import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Event;
import dev.podwright.k8s.client.EventSink;
import dev.podwright.k8s.client.EventWriter;
import dev.podwright.k8s.client.EventWriter.Format;
import java.util.List;

/**
 * Writes Events with the caller's rights, through whichever of the two Event APIs the caller may
 * use. The built-in {@code edit} role has only the core one. A caller who has neither leaves no
 * Event.
 */
record CallerEvents(Cluster cluster) implements EventSink {
  @Override
  public void create(Event event) {
    for (Format format : List.of(Format.EVENTS_V1, Format.CORE_V1)) {
      if (ApiException.unlessForbidden(() -> Cluster.await(writer(format).send(event)))
          .isPresent()) {
        return;
      }
    }
  }

  @Override
  public boolean updateSeries(String namespace, String name, Event.Series series) {
    return ApiException.unlessForbidden(
            () -> writer(Format.EVENTS_V1).updateSeries(namespace, name, series))
        .orElseGet(() -> updateInCore(namespace, name, series));
  }

  private boolean updateInCore(String namespace, String name, Event.Series series) {
    try {
      return writer(Format.CORE_V1).updateSeries(namespace, name, series);
    } catch (ApiException e) {
      return false; // The queue then creates a new Event.
    }
  }

  private EventWriter writer(Format format) {
    return new EventWriter(cluster, format, "proxy");
  }
}
