package dev.podwright.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.junit.jupiter.api.Test;

class CallerConcurrencyTest {
  @Test
  void aCallersTasksWaitOnlyForItsOwn() {
    var concurrency = new CallerConcurrency(1);
    Promise<String> slow = Promise.promise();
    Future<String> first = concurrency.run("a", slow::future);
    Future<String> second = concurrency.run("a", () -> Future.succeededFuture("second"));
    assertThat(concurrency.run("b", () -> Future.succeededFuture("other")).result())
        .isEqualTo("other");
    assertThat(second.isComplete()).isFalse();
    slow.fail("refused");
    assertThat(first.failed()).isTrue();
    assertThat(second.result()).isEqualTo("second");
  }
}
