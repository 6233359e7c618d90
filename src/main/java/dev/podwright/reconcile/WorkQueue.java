package dev.podwright.reconcile;

import dev.podwright.base.text.Text;
import dev.podwright.kube.ApiException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keys that wait to be reconciled. A key waits once however often it is added, and one that fails
 * comes back after a pause that grows.
 */
public final class WorkQueue<K> {
  private static final Logger LOG = LoggerFactory.getLogger(WorkQueue.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

  private final ScheduledExecutorService thread;
  private final Consumer<K> reconcile;
  private final Map<K, ScheduledFuture<?>> waiting = new HashMap<>();
  private final Map<K, Integer> failures = new HashMap<>();
  private final Set<K> held = new LinkedHashSet<>();
  private boolean started;

  /** {@code thread} must run one task at a time. */
  public WorkQueue(ScheduledExecutorService thread, Consumer<K> reconcile) {
    this.thread = thread;
    this.reconcile = reconcile;
  }

  /** Until this is called, keys are only noted. */
  public synchronized void start() {
    started = true;
    held.forEach(this::add);
    held.clear();
  }

  public void add(K key) {
    addAfter(key, Duration.ZERO);
  }

  /** Reconciles the key just after this time, so that a planner finds the time reached. */
  public void addAt(K key, Instant time) {
    addAfter(key, Duration.between(Instant.now(), time).plusMillis(10));
  }

  /** When the key is already waiting, the earlier of the two times applies. */
  public synchronized void addAfter(K key, Duration delay) {
    if (!started) {
      held.add(key);
      return;
    }
    ScheduledFuture<?> earlier = waiting.get(key);
    if (earlier == null
        || (earlier.getDelay(TimeUnit.MILLISECONDS) > delay.toMillis() && earlier.cancel(false))) {
      waiting.put(key, thread.schedule(() -> run(key), delay.toMillis(), TimeUnit.MILLISECONDS));
    }
  }

  /** {@code first} after one failure, twice that after two, and so on up to {@code longest}. */
  public static Duration backOff(int failures, Duration first, Duration longest) {
    Duration pause = first.multipliedBy(1L << Math.min(Math.max(failures - 1, 0), 20));
    return pause.compareTo(longest) < 0 ? pause : longest;
  }

  private void run(K key) {
    synchronized (this) {
      waiting.remove(key);
    }
    try {
      reconcile.accept(key);
      failures.remove(key);
    } catch (RuntimeException e) {
      if (!(e instanceof ApiException)) {
        LOG.error("Cannot reconcile {}, and will try again", Text.printable(key.toString()), e);
      } else if (ApiException.statusOf(e) != 409) {
        LOG.warn(
            "Cannot reconcile {}, and will try again: {}",
            Text.printable(key.toString()),
            Text.reason(e));
      }
      addAfter(key, backOff(failures.merge(key, 1, Integer::sum), FIRST_PAUSE, LONGEST_PAUSE));
    }
  }
}
