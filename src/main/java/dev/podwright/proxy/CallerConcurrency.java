package dev.podwright.proxy;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;

/**
 * Runs a few of each caller's tasks at a time, so that one caller cannot take every thread. It is
 * used from one event loop.
 */
final class CallerConcurrency {
  private final int mostAtOnce;
  private final Map<String, Tasks> byCaller = new HashMap<>();

  private static final class Tasks {
    final Queue<Promise<Void>> waiting = new ArrayDeque<>();
    int running;
  }

  CallerConcurrency(int mostAtOnce) {
    this.mostAtOnce = mostAtOnce;
  }

  <T> Future<T> run(String caller, Supplier<Future<T>> task) {
    Tasks tasks = byCaller.computeIfAbsent(caller, name -> new Tasks());
    Promise<Void> turn = Promise.promise();
    if (tasks.running < mostAtOnce) {
      tasks.running++;
      turn.complete();
    } else {
      tasks.waiting.add(turn);
    }
    return turn.future()
        .compose(begun -> task.get())
        .andThen(
            done -> {
              Promise<Void> next = tasks.waiting.poll();
              if (next != null) {
                next.complete();
              } else if (--tasks.running == 0) {
                byCaller.remove(caller);
              }
            });
  }
}
