package dev.podwright.feature.defaults;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.json.Json;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.PodField;
import dev.podwright.policy.Applied;
import dev.podwright.workload.PodTemplate;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The policies' settings for one pod, merged. A later layer wins, unless an earlier one has locked
 * the field.
 */
final class MergedDefaults {
  /** A setting that won. */
  record Default(
      Applied<CompiledPodDefaults> policy, PodField field, JsonNode value, boolean locked) {}

  private MergedDefaults() {}

  /** Containers that are to be added come first, and then volumes, since the rest may need them. */
  static List<Default> merge(List<Applied<CompiledPodDefaults>> policies, PodTemplate pod) {
    Function<String, List<String>> names =
        list ->
            Stream.concat(
                    pod.spec()
                        .path(list)
                        .valueStream()
                        .map(container -> Json.text(container, "name")),
                    policies.stream()
                        .flatMap(policy -> policy.policy().settings().stream())
                        .map(PodSetting::field)
                        .filter(field -> field.isContainer() && field.last().field().equals(list))
                        .map(field -> requireNonNull(field.last().key())))
                .filter(name -> !name.equals(Injected.CONTAINER))
                .distinct()
                .toList();
    Map<PodField, Default> merged = new LinkedHashMap<>();
    for (Applied<CompiledPodDefaults> policy : policies) {
      for (PodSetting written : policy.policy().settings()) {
        for (PodSetting setting : written.forContainers(names)) {
          merged.merge(
              setting.field(),
              new Default(policy, setting.field(), setting.value(), policy.policy().locks(setting)),
              (earlier, later) -> earlier.locked() && !later.locked() ? earlier : later);
        }
      }
    }
    return merged.values().stream()
        .sorted(
            Comparator.comparing(
                found ->
                    found.field().isContainer()
                        ? 0
                        : found.field().last().field().equals("volumes") ? 1 : 2))
        .toList();
  }
}
