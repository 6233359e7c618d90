package dev.podwright.webhook;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** With the chart's heap, large bodies have 32 MiB, and each of their bytes counts as three. */
class MemoryBudgetTest {
  private static final int MIB = 1 << 20;

  private final MemoryBudget budget = new MemoryBudget(256 * MIB);

  private MemoryBudget.Reservation receive(int length) {
    MemoryBudget.Reservation memory = budget.new Reservation();
    memory.forBody(Math.min(length, MemoryBudget.LARGE_BODY_BYTES + 1), length);
    return memory;
  }

  @Test
  void smallerReviewsCannotStarveALargeOneAndOrdinaryPodsNeverWait() {
    MemoryBudget.Reservation running = receive(4 * MIB);
    assertThatThrownBy(() -> receive(8 * MIB)).hasMessage(MemoryBudget.BUSY);
    running.release();

    assertThatThrownBy(() -> receive(4 * MIB)).hasMessage(MemoryBudget.BUSY);
    receive(5000).forReview(5000, 200, false);
    receive(8 * MIB).forReview(8 * MIB, ReviewReader.MAX_VALUES, true);
  }
}
