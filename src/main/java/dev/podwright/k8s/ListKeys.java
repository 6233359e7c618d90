package dev.podwright.k8s;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How the items of a workload's lists are told apart. Lists are known by their field name alone.
 *
 * <p>A list has up to two keys. Its <em>merge key</em> is Kubernetes' {@code patchMergeKey}, which
 * patches must follow exactly. Its <em>identity</em> is what pod defaults go by, and is finer where
 * the merge key would lose an entry: port 53 over TCP and over UDP are two ports. Some lists that
 * Kubernetes replaces whole have an identity too, so that one toleration does not displace the
 * rest.
 */
public final class ListKeys {
  /** The merge key of a list of plain values, which merges as a set. */
  public static final String VALUE = "";

  private record Keys(@Nullable String mergeKey, List<String> identity) {}

  private static final Map<String, Keys> TABLE =
      Map.ofEntries(
          merged("containers", "name", "/name"),
          merged("initContainers", "name", "/name"),
          merged("env", "name", "/name"),
          merged("volumes", "name", "/name"),
          merged("imagePullSecrets", "name", "/name"),
          merged("resourceClaims", "name", "/name"),
          merged("volumeMounts", "mountPath", "/mountPath"),
          merged("volumeDevices", "devicePath", "/devicePath"),
          merged("hostAliases", "ip", "/ip"),
          merged("ports", "containerPort", "/containerPort", "/protocol"),
          merged("topologySpreadConstraints", "topologyKey", "/topologyKey", "/whenUnsatisfiable"),
          merged("ephemeralContainers", "name"),
          merged("schedulingGates", "name"),
          merged("replicatedJobs", "name"),
          merged("ownerReferences", "uid"),
          merged("conditions", "type"),
          merged("finalizers", VALUE),
          replaced("claims", "/name"),
          replaced("sysctls", "/name"),
          replaced("options", "/name"),
          replaced("readinessGates", "/conditionType"),
          replaced("resizePolicy", "/resourceName"),
          replaced("tolerations", "/key", "/effect", "/value"),
          replaced("envFrom", "/configMapRef/name", "/secretRef/name", "/prefix"));

  private ListKeys() {}

  private static Map.Entry<String, Keys> merged(String list, String mergeKey, String... identity) {
    return Map.entry(list, new Keys(mergeKey, List.of(identity)));
  }

  private static Map.Entry<String, Keys> replaced(String list, String... identity) {
    return Map.entry(list, new Keys(null, List.of(identity)));
  }

  /** Empty for a list that a patch replaces whole. */
  public static Optional<String> mergeKey(String list) {
    return Optional.ofNullable(TABLE.get(list)).map(Keys::mergeKey);
  }

  /** JSON pointers into an item. Empty for a list that pod defaults treat as one value. */
  static List<String> identity(String list) {
    Keys keys = TABLE.get(list);
    return keys == null ? List.of() : keys.identity();
  }

  /** The item's value for a merge key. */
  public static JsonNode id(JsonNode item, String mergeKey) {
    return mergeKey.equals(VALUE) ? item : item.path(mergeKey);
  }

  /** For each value of the merge key, the index of the first item that has it. */
  public static Map<JsonNode, Integer> positions(Iterable<JsonNode> list, String mergeKey) {
    Map<JsonNode, Integer> positions = new HashMap<>();
    int index = 0;
    for (JsonNode item : list) {
      positions.putIfAbsent(id(item, mergeKey), index++);
    }
    return positions;
  }
}
