package dev.podwright.k8s.client;

/** Where Events go. Both calls block, and throw when the write fails. */
public interface EventSink {
  void create(Event event);

  /** Records that an Event has happened again. Returns false when the Event no longer exists. */
  boolean updateSeries(String namespace, String name, Event.Series series);
}
