package dev.podwright.registry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class DownloadsTest {
  private final Downloads downloads = new Downloads(100);
  private final List<String> givenUp = new ArrayList<>();

  private Runnable begin(String name, int bytes) {
    Runnable giveUp = () -> givenUp.add(name);
    downloads.add(giveUp, bytes);
    return giveUp;
  }

  @Test
  void theLargestAndThenTheOldestMakesRoom() {
    Runnable ordinary = begin("ordinary", 10);
    begin("old", 45);
    begin("new", 45);
    assertThat(givenUp).isEmpty();
    downloads.add(ordinary, 1);
    assertThat(givenUp).containsExactly("old");
    downloads.add(ordinary, 50);
    assertThat(givenUp).containsExactly("old", "ordinary");
  }

  @Test
  void oneThatHasEndedTakesNoRoom() {
    downloads.remove(begin("ended", 100));
    begin("next", 100);
    assertThat(givenUp).isEmpty();
  }
}
