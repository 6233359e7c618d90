package dev.podwright.k8s.client;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Resource;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * A Kubernetes Event, in whichever API {@link EventWriter} sends it to.
 *
 * @param instance the replica, or the node, that reports it
 * @param time when it first happened
 * @param series present when it has happened more than once
 */
public record Event(
    String namespace,
    String name,
    Subject regarding,
    Type type,
    String reason,
    String action,
    String note,
    String instance,
    Instant time,
    Optional<Series> series,
    Map<String, String> labels,
    Map<String, String> annotations) {
  /** The API server refuses a longer note. */
  public static final int MAX_NOTE_BYTES = 1024;

  /** Spelled as the API spells them. */
  public enum Type {
    Normal,
    Warning
  }

  /** The object that an Event is about, with the fields that the API gives it. */
  public record Subject(String apiVersion, String kind, String namespace, String name, String uid) {
    public static Subject of(Resource resource, ObjectRef object) {
      return new Subject(
          resource.apiVersion(), resource.kind(), object.namespace(), object.name(), object.uid());
    }
  }

  /** How often an Event has happened, and when it last did. */
  public record Series(int count, Instant last) {}

  /** Makes any text safe to print, and short enough for a note. */
  public static String asNote(String text) {
    return Text.cut(Text.printable(text), MAX_NOTE_BYTES);
  }
}
