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
final class CallerLanes {
  private final int width;
  private final Map<String, Lane> lanes = new HashMap<>();

  private static final class Lane {
    final Queue<Promise<Void>> waiting = new ArrayDeque<>();
    int running;
  }

  CallerLanes(int width) {
    this.width = width;
  }

  <T> Future<T> run(String caller, Supplier<Future<T>> task) {
    Lane lane = lanes.computeIfAbsent(caller, name -> new Lane());
    Promise<Void> turn = Promise.promise();
    if (lane.running < width) {
      lane.running++;
      turn.complete();
    } else {
      lane.waiting.add(turn);
    }
    return turn.future()
        .compose(begun -> task.get())
        .andThen(
            done -> {
              Promise<Void> next = lane.waiting.poll();
              if (next != null) {
                next.complete();
              } else if (--lane.running == 0) {
                lanes.remove(caller);
              }
            });
  }
}
