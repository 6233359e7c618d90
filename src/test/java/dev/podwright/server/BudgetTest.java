package dev.podwright.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class BudgetTest {
  private static final long TURN = Budget.TURN_KEPT_FOR.toNanos();

  private final Budget budget = new Budget(100, false, used -> "has " + used);

  private Budget.Share inTurn(long size, long nowNanos) {
    Budget.Share share = budget.share("");
    share.resizeInTurn(size, nowNanos);
    return share;
  }

  private static void assertRefused(ThrowingCallable step, long used) {
    assertThatThrownBy(step).hasMessage("has " + used).hasFieldOrPropertyWithValue("code", 429);
  }

  @Test
  void aShareThatCannotGrowKeepsItsSize() {
    Budget.Share share = budget.share("");
    share.resize(60);
    assertRefused(() -> share.resize(101), 60);
    budget.share("").resize(40);
    assertRefused(() -> budget.share("").resize(1), 100);
    share.release();
    share.release();
    assertRefused(() -> budget.share("").resize(61), 40);
  }

  @Test
  void oneCallerUsesAtMostHalfOfWhatTheOthersHaveLeft() {
    var shared = new Budget(100, true, used -> "has " + used);
    Budget.Share first = shared.share("a");
    first.resize(50);
    assertRefused(() -> shared.share("a").resize(1), 50);
    shared.share("b").resize(25);
    assertRefused(() -> shared.share("b").resize(1), 25);
    first.release();
    shared.share("b").resize(25);
    assertRefused(() -> shared.share("b").resize(1), 50);
  }

  @Test
  void smallerRequestsLeaveRoomForTheOneThatWasRefusedFirst() {
    Budget.Share running = inTurn(40, 0);
    assertRefused(() -> inTurn(70, 0), 40);
    running.release();
    assertRefused(() -> inTurn(40, 1), 0);
    Budget.Share beside = inTurn(30, 1);
    Budget.Share retried = inTurn(70, 2);

    // It is now the turn of the smaller one, which a larger one cannot take either.
    retried.release();
    beside.release();
    assertRefused(() -> inTurn(70, 3), 0);
    inTurn(40, 3);
  }

  @Test
  void aTurnLastsForAsLongAsItsRequestIsRetried() {
    Budget.Share running = inTurn(40, 0);
    assertRefused(() -> inTurn(70, 0), 40);
    assertRefused(() -> inTurn(70, TURN), 40);
    running.release();
    assertRefused(() -> inTurn(40, 2 * TURN), 0);
    inTurn(40, 2 * TURN + 1);
  }
}
