package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.PodField;
import dev.podwright.k8s.Quantities;
import dev.podwright.workload.ContainerPaths;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/**
 * Compares a pod's values with a policy's as the node will get them: after the API server has
 * filled in its defaults.
 */
final class PodValues {
  /**
   * What the API server gives these fields within a volume, a variable, a port, a probe or a
   * toleration.
   */
  private static final Map<String, String> NESTED_DEFAULTS =
      Map.ofEntries(
          Map.entry("apiVersion", "v1"),
          Map.entry("cachingMode", "ReadWrite"),
          Map.entry("defaultMode", "420"),
          Map.entry("divisor", "1"),
          Map.entry("expirationSeconds", "3600"),
          Map.entry("failureThreshold", "3"),
          Map.entry("iscsiInterface", "default"),
          Map.entry("mountPropagation", "None"),
          Map.entry("periodSeconds", "10"),
          Map.entry("protocol", "TCP"),
          Map.entry("recursiveReadOnly", "Disabled"),
          Map.entry("scheme", "HTTP"),
          Map.entry("successThreshold", "1"),
          Map.entry("timeoutSeconds", "1"),
          Map.entry("volumeMode", "Filesystem"));

  /** The same, for names that mean other things elsewhere. The key is the parent and the field. */
  private static final Map<String, String> DEFAULTS_BY_PARENT =
      Map.ofEntries(
          Map.entry("httpGet.path", "/"),
          Map.entry("tolerations.operator", "Equal"),
          Map.entry("azureDisk.kind", "Shared"),
          Map.entry("azureDisk.fsType", "ext4"),
          Map.entry("rbd.pool", "rbd"),
          Map.entry("rbd.user", "admin"),
          Map.entry("rbd.keyring", "/etc/ceph/keyring"),
          Map.entry("scaleIO.storageMode", "ThinProvisioned"),
          Map.entry("scaleIO.fsType", "xfs"));

  /** In these, 0 or "" is a value of its own. Elsewhere it is the same as no value. */
  private static final Set<String> ZERO_COUNTS =
      Set.of(
          "defaultMode",
          "mode",
          "tolerationSeconds",
          "terminationGracePeriodSeconds",
          "expirationSeconds",
          "minDomains",
          "storageClassName");

  /** The keys of these maps are the user's own words, and no fields. */
  private static final Set<String> FREE_FORM =
      Set.of("labels", "annotations", "nodeSelector", "matchLabels", "volumeAttributes");

  /** It drops these when they are false. */
  private static final Set<String> FALSE_UNLESS_SET =
      Set.of("hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty");

  private static final Set<String> QUANTITIES =
      Set.of("limits", "requests", "sizeLimit", "divisor");
  private static final Set<String> PATHS = Set.of("mountPath", "devicePath", "workingDir");

  /**
   * What it gives a pod or a container that has no value of its own, before any webhook is asked.
   */
  private static final Map<String, String> UNLESS_SET =
      Map.ofEntries(
          Map.entry("dnsPolicy", "ClusterFirst"),
          Map.entry("schedulerName", "default-scheduler"),
          Map.entry("terminationGracePeriodSeconds", "30"),
          Map.entry("enableServiceLinks", "true"),
          Map.entry("serviceAccountName", "default"),
          Map.entry("terminationMessagePath", "/dev/termination-log"),
          Map.entry("terminationMessagePolicy", "File"));

  private PodValues() {}

  /** Whether it is a label, an annotation or a key of the node selector. */
  static boolean isFreeForm(PodField field) {
    return field.steps().size() > 1 && FREE_FORM.contains(field.parent().last().field());
  }

  /** Whether it is this field, directly under the pod's spec. */
  static boolean isSpecField(String name, PodField field) {
    return field.steps().size() == 2 && field.last().field().equals(name);
  }

  /** The pod's value, which for the account may be in the deprecated field. */
  static JsonNode valueOf(PodField field, PodFieldIndex pod) {
    JsonNode value = pod.valueOf(field);
    return isSpecField("serviceAccountName", field) && Json.text(value).isEmpty()
        ? pod.valueOf(field.sibling("serviceAccount"))
        : value;
  }

  /**
   * Whether the pod has no value there, or only the one that Kubernetes gives it when it has none.
   */
  static boolean isOpen(PodField field, PodFieldIndex pod) {
    JsonNode value = valueOf(field, pod);
    String name = field.last().field();
    if (Json.isUnset(value) || isFreeForm(field)) {
      return Json.isUnset(value);
    }
    return switch (name) {
      case "tolerations" ->
          Set.of("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
                  .contains(Json.text(value, "key"))
              && value.path("tolerationSeconds").intValue(0) == 300;
      case "imagePullPolicy" ->
          Json.text(value)
              .equals(defaultPullPolicy(Json.text(pod.valueOf(field.sibling("image")))));
      default -> value.isValueNode() && value.asString().equals(UNLESS_SET.get(name));
    };
  }

  private static String defaultPullPolicy(String image) {
    return ImageReference.tryParse(image)
            .filter(found -> found.effectiveTag().equals("latest"))
            .isPresent()
        ? "Always"
        : "IfNotPresent";
  }

  /** Whether the value that a pod has in this field is the wanted one. */
  static boolean is(JsonNode value, PodField field, JsonNode wanted) {
    if (isFreeForm(field)) {
      return value.equals(wanted);
    }
    String name = field.last().field();
    if (Json.isUnset(value)) {
      return wanted.isArray()
          ? wanted.isEmpty()
          : FALSE_UNLESS_SET.contains(name) && !wanted.booleanValue(true);
    }
    String parent = field.steps().size() > 1 ? field.parent().last().field() : "";
    return value.equals(wanted)
        || effective(value, parent, name).equals(effective(wanted, parent, name));
  }

  /**
   * One spelling of all that mean the same: with no field that has its default, and with every
   * scalar as text.
   */
  private static JsonNode effective(JsonNode value, String parent, String name) {
    if (value.isArray()) {
      return Json.MAPPER
          .createArrayNode()
          .addAll(value.valueStream().map(item -> effective(item, parent, name)).toList());
    }
    if (!value.isObject()) {
      return StringNode.valueOf(scalar(value, parent, name));
    }
    if (FREE_FORM.contains(name) || (name.equals("options") && parent.equals("flexVolume"))) {
      return value;
    }
    ObjectNode fields = Json.object();
    for (Map.Entry<String, JsonNode> entry : value.properties()) {
      JsonNode field = effective(entry.getValue(), name, entry.getKey());
      if (!isDefault(value, name, entry.getKey(), field)) {
        fields.set(entry.getKey(), field);
      }
    }
    return fields;
  }

  private static String scalar(JsonNode value, String parent, String name) {
    if (QUANTITIES.contains(name) || QUANTITIES.contains(parent)) {
      // The API server rounds resources up to thousandths.
      return Quantities.parse(value)
          .map(amount -> amount.setScale(3, RoundingMode.UP).stripTrailingZeros().toPlainString())
          .orElseGet(value::toString);
    }
    if (!value.isString()) {
      return value.toString();
    }
    String text = value.stringValue();
    if (PATHS.contains(name) || (parent.equals("hostPath") && name.equals("path"))) {
      return text.isEmpty() ? text : ContainerPaths.clean(text);
    }
    return (parent.equals("sysctls") && name.equals("name"))
            || (parent.equals("hostAliases") && name.equals("ip"))
        ? ItemKeys.canonical(parent, text)
        : text;
  }

  private static boolean isDefault(JsonNode map, String parent, String name, JsonNode effective) {
    JsonNode written = map.path(name);
    if (written.isNull()) {
      return true;
    }
    if (written.isContainer()) {
      // An empty map is a choice, as in emptyDir: {}, except where the API server writes one.
      return effective.isEmpty()
          && (written.isArray() || name.equals("metadata") || name.equals("resources"));
    }
    String text = effective.stringValue();
    boolean isZero =
        written.isString()
            ? text.isEmpty() || (name.equals("divisor") && text.equals("0"))
            : text.equals("0") || text.equals("false");
    return (isZero && !ZERO_COUNTS.contains(name))
        || text.equals(
            DEFAULTS_BY_PARENT.getOrDefault(parent + "." + name, NESTED_DEFAULTS.get(name)))
        || (name.equals("pullPolicy")
            && text.equals(defaultPullPolicy(Json.text(map, "reference"))));
  }
}
