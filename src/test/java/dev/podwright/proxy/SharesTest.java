package dev.podwright.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import org.junit.jupiter.api.Test;

class SharesTest {
  @Test
  void eachCallerOfASharedProxyLeavesAsMuchAsItHolds() {
    var shares = new Shares(100, true, "things");
    shares.take("a", 50);
    assertThatThrownBy(() -> shares.take("a", 1))
        .hasMessageContaining("more of your things: you have 50.");
    shares.take("b", 25);
    assertThatThrownBy(() -> shares.take("b", 1)).hasMessageContaining("you have 25.");
    shares.release("a", 50);
    shares.take("b", 25);
  }

  @Test
  void aCallersTasksWaitOnlyForItsOwn() {
    var lanes = new CallerLanes(1);
    Promise<String> slow = Promise.promise();
    Future<String> first = lanes.run("a", slow::future);
    Future<String> second = lanes.run("a", () -> Future.succeededFuture("second"));
    assertThat(lanes.run("b", () -> Future.succeededFuture("other")).result()).isEqualTo("other");
    assertThat(second.isComplete()).isFalse();
    slow.fail("refused");
    assertThat(first.failed()).isTrue();
    assertThat(second.result()).isEqualTo("second");
  }
}
