package dev.podwright.runs.follow;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Keeps one container's log coming, through dropped connections and restarts. */
final class LogStream {
  /** A dead connection looks like a quiet one, so one that stays silent is opened again. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

  private static final Duration BETWEEN_ATTEMPTS = Duration.ofSeconds(1);

  /** For the log of a container that has ended, whose node may be gone. */
  private static final int MAX_LAST_ATTEMPTS = 5;

  private final Cluster cluster;
  private final String path;
  private final LogLines lines;
  private CompletableFuture<Integer> response = completedFuture(200);
  private volatile long heardAtNanos;

  /** The container, if it had ended before {@link #response} was asked for; else "". */
  private String askedAfterEndOf = "";

  private int lastAttempts;

  LogStream(Cluster cluster, JsonNode pod, String container, LogLines lines) {
    this.cluster = cluster;
    this.path =
        Cluster.path(Resource.PODS, Meta.namespace(pod), Meta.name(pod), "log")
            + "?follow=true&container="
            + Cluster.path(container);
    this.lines = lines;
  }

  /**
   * Opens the log if that is needed. Call it often.
   *
   * @param endedAs tells one run of the container from another, once it has ended; "" until then
   * @return whether all of the ended container's log has been printed, or cannot be
   */
  boolean advance(String endedAs) {
    long silence = System.nanoTime() - heardAtNanos;
    if (!response.isDone() && silence > LONGEST_SILENCE.toNanos()) {
      response.complete(0);
    }
    if (!response.isDone()) {
      return false;
    }
    boolean wasWhole = response.join() == 200;
    boolean wasLast = !endedAs.isEmpty() && endedAs.equals(askedAfterEndOf);
    if (wasLast && (wasWhole || lastAttempts >= MAX_LAST_ATTEMPTS)) {
      lines.finish();
      return true;
    }
    if (heardAtNanos == 0
        || (!endedAs.isEmpty() && !wasLast)
        || silence > BETWEEN_ATTEMPTS.toNanos()) {
      askedAfterEndOf = endedAs;
      lastAttempts = wasLast ? lastAttempts + 1 : 0;
      heardAtNanos = System.nanoTime();
      response =
          cluster.stream(
              path + lines.resume(),
              bytes -> {
                lines.add(bytes);
                heardAtNanos = System.nanoTime();
              });
    }
    return false;
  }

  /** Whether the last attempt to read the log failed. */
  boolean isIncomplete() {
    return response.getNow(200) != 200;
  }

  /** Whether nothing more will come without another call to {@link #advance}. */
  boolean isIdle() {
    return response.isDone() || System.nanoTime() - heardAtNanos > BETWEEN_ATTEMPTS.toNanos();
  }

  void close() {
    response.complete(0);
    lines.finish();
  }
}
