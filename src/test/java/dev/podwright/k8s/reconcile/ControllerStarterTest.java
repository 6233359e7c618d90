package dev.podwright.k8s.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.ManualScheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ControllerStarterTest {
  private final List<String> started = new ArrayList<>();
  private final Set<String> synced = new HashSet<>(Set.of("quick"));

  private Controller controller(String name) {
    return new Controller() {
      @Override
      public boolean isSynced() {
        return synced.contains(name);
      }

      @Override
      public void start() {
        started.add(name);
      }
    };
  }

  @Test
  void aControllerThatIsNotSyncedHoldsUpNoOtherAndEachStartsOnce() {
    var clock = new ManualScheduler();
    new ControllerStarter(List.of(controller("slow"), controller("quick")), clock)
        .startEachWhenSynced();

    clock.advance(Duration.ofMinutes(1));
    assertThat(started).containsExactly("quick");

    synced.add("slow");
    clock.advance(Duration.ofMinutes(1));
    assertThat(started).containsExactly("quick", "slow");
  }
}
