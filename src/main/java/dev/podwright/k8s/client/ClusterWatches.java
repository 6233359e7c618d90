package dev.podwright.k8s.client;

import java.util.HashMap;
import java.util.Map;

/**
 * Watches an API server. Nothing is listed before {@link #connect}, so the watches that a process
 * starts with share their first list.
 */
public final class ClusterWatches implements Watches {
  private final Cluster cluster;
  private final Map<Scope, WatchSource> sources = new HashMap<>();
  private boolean connected;

  public ClusterWatches(Cluster cluster) {
    this.cluster = cluster;
  }

  public synchronized ClusterWatches connect() {
    connected = true;
    sources.values().forEach(WatchSource::start);
    return this;
  }

  @Override
  public synchronized void subscribe(Scope scope, Subscriber subscriber) {
    WatchSource source = sources.computeIfAbsent(scope, unused -> new WatchSource(cluster, scope));
    source.subscribe(subscriber);
    if (connected) {
      source.start();
    }
  }
}
