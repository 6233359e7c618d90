package dev.podwright.injection;

import dev.podwright.workload.Container;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What is to happen in one pod before its containers' commands run. Features add to it, and then
 * {@link Injector} writes it into the pod.
 */
public final class StartupPlan {
  private final Map<String, List<StartupScript>> scriptsByContainer = new HashMap<>();
  private Optional<BundleMount> bundle = Optional.empty();

  /** A container's scripts run in the order in which they are added. */
  public void addScript(Container container, StartupScript script) {
    scriptsByContainer.computeIfAbsent(container.path(), key -> new ArrayList<>()).add(script);
  }

  public void mountBundle(BundleMount mount) {
    bundle = Optional.of(mount);
  }

  List<StartupScript> scriptsOf(Container container) {
    return scriptsByContainer.getOrDefault(container.path(), List.of());
  }

  Optional<BundleMount> bundle() {
    return bundle;
  }
}
