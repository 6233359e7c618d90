package dev.podwright.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.k8s.reconcile.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.PriorityQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs a controller's tasks on the test's own thread, by a clock that only the test moves. */
public final class ManualScheduler implements Scheduler {
  public static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final int MAX_TASKS = 100_000;

  private final PriorityQueue<Task<?>> tasks = new PriorityQueue<>();
  private long nanos;
  private long added;

  @Override
  public Instant now() {
    return START.plusNanos(nanos);
  }

  @Override
  public long nanoTime() {
    return nanos;
  }

  /** As when the process has ended. */
  void dropTasks() {
    tasks.clear();
  }

  /** Runs, in order, every task that is due within this time. */
  public void advance(Duration time) {
    long end = nanos + time.toNanos();
    for (int run = 0; !tasks.isEmpty() && tasks.peek().due <= end; run++) {
      assertThat(run).as("tasks that ran without coming to rest").isLessThan(MAX_TASKS);
      Task<?> task = tasks.remove();
      nanos = Math.max(nanos, task.due);
      task.run();
    }
    nanos = end;
  }

  @Override
  public ScheduledExecutorService threads(String name, int count) {
    return new ScheduledThreadPoolExecutor(0) {
      @Override
      public ScheduledFuture<?> schedule(Runnable command, long delay, TimeUnit unit) {
        var task = new Task<Void>(command, nanos + unit.toNanos(delay), added++);
        tasks.add(task);
        return task;
      }
    };
  }

  private final class Task<V> extends FutureTask<V> implements ScheduledFuture<V> {
    private final long due;
    private final long order;

    Task(Runnable command, long due, long order) {
      super(command, null);
      this.due = due;
      this.order = order;
    }

    @Override
    protected void setException(Throwable failure) {
      throw new AssertionError("A task failed", failure);
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return unit.convert(due - nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
      var task = (Task<?>) other;
      return due == task.due ? Long.compare(order, task.order) : Long.compare(due, task.due);
    }
  }
}
