package dev.podwright.k8s;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OwnerTest {
  @Test
  void aChainEndsAtTheTopAndInALoop() {
    assertThat(Owner.chain(3, level -> Optional.of(level - 1).filter(above -> above > 0)))
        .containsExactly(2, 1);
    assertThat(Owner.chain("itself", Optional::of)).hasSize(10);
  }

  @Test
  void noOwnerIsLookedUpBeforeItIsNeeded() {
    List<Integer> asked = new ArrayList<>();
    Optional<Integer> second =
        Owner.chain(0, level -> Optional.of(level + 1).filter(asked::add))
            .filter(level -> level == 2)
            .findFirst();

    assertThat(second).contains(2);
    assertThat(asked).containsExactly(1, 2);
  }
}
