package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.PodField;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Keeps default volumes and mounts apart from the pod's own. Make it before any default is set. */
final class VolumeConflicts {
  private final PodFieldIndex pod;

  /** The pod's own volumes that only share their name with a default. */
  private final Set<String> unrelated = new HashSet<>();

  private final Map<String, String> volumesByClaim = new HashMap<>();
  private final Set<String> devices = new HashSet<>();
  private final Map<String, Set<String>> ownPaths = new HashMap<>();

  VolumeConflicts(PodFieldIndex pod, List<MergedDefaults.Default> defaults) {
    this.pod = pod;
    JsonNode spec = pod.pod().path("spec");
    spec.path("volumes")
        .valueStream()
        .filter(volume -> !Injected.isVolume(Json.text(volume, "name")))
        .forEach(volume -> volumesByClaim.putIfAbsent(claimOf(volume), Json.text(volume, "name")));
    pod.containers()
        .forEach(
            container -> {
              container.path("volumeMounts").forEach(mount -> notePath(ownPaths, mount));
              container
                  .path("volumeDevices")
                  .forEach(device -> devices.add(Json.text(device, "name")));
            });
    Map<String, Set<String>> defaultPaths = new HashMap<>();
    defaults.stream()
        .filter(next -> isItemOf("volumeMounts", next.field()))
        .forEach(next -> notePath(defaultPaths, next.value()));
    for (MergedDefaults.Default next : defaults) {
      String name = Json.text(next.value(), "name");
      if (isItemOf("volumes", next.field())
          && isUnrelated(
              next,
              ownPaths.getOrDefault(name, Set.of()),
              defaultPaths.getOrDefault(name, Set.of()))) {
        unrelated.add(name);
      }
    }
  }

  /**
   * A pod may override a default volume, say with a larger one. It has not done so if it uses the
   * name for something else.
   */
  private boolean isUnrelated(
      MergedDefaults.Default volume, Set<String> ownMounts, Set<String> defaultMounts) {
    JsonNode own = pod.valueOf(volume.field());
    if (own.isMissingNode() || !Collections.disjoint(ownMounts, defaultMounts)) {
      return false;
    }
    if (PodValues.is(own, volume.field(), volume.value())) {
      return own.has("emptyDir") && !ownMounts.isEmpty();
    }
    return !ownMounts.isEmpty()
        || !Set.copyOf(own.propertyNames()).equals(Set.copyOf(volume.value().propertyNames()));
  }

  Optional<Conflict> of(PodField field, JsonNode value) {
    String name = Json.text(value, "name");
    if (isItemOf("volumes", field)) {
      String own = claimOf(value).isEmpty() ? null : volumesByClaim.get(claimOf(value));
      return Conflict.overridesIf(
          own != null,
          "the pod has that claim already, as the volume " + Text.quote(String.valueOf(own)));
    }
    boolean isMount = isItemOf("volumeMounts", field);
    if (!isMount && !isItemOf("volumeDevices", field)) {
      return Optional.empty();
    }
    PodField samePath =
        field.parent().then(isMount ? "volumeDevices" : "volumeMounts", field.last().key());
    return Conflict.first(
        Conflict.breaksIf(
            unrelated.contains(name),
            "the pod has a volume of its own that is named " + Text.quote(name)),
        Conflict.breaksIf(
            !isMount
                && Stream.of("persistentVolumeClaim", "ephemeral")
                    .noneMatch(pod.named("volumes", name)::has),
            "only a claim can be a device"),
        Conflict.breaksIf(
            isMount ? devices.contains(name) : ownPaths.containsKey(name),
            "the pod would use the volume "
                + Text.quote(name)
                + " both as a device and as a mount"),
        Conflict.breaksIf(
            !pod.valueOf(samePath).isMissingNode(), "the container uses that path already"));
  }

  static boolean isItemOf(String list, PodField field) {
    return field.last().key() != null && field.last().field().equals(list);
  }

  private static void notePath(Map<String, Set<String>> paths, JsonNode mount) {
    paths
        .computeIfAbsent(Json.text(mount, "name"), name -> new HashSet<>())
        .add(ItemKeys.of("volumeMounts", mount));
  }

  private static String claimOf(JsonNode volume) {
    return Json.text(volume, "persistentVolumeClaim", "claimName");
  }
}
