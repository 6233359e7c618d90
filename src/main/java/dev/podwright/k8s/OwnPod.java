package dev.podwright.k8s;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds the pods that Podwright runs for its own work. They have no token and no mesh sidecar, and
 * meet the restricted Pod Security level.
 *
 * <p>A pre-pull DaemonSet carries a hash of its JSON, so a change to the order of the fields would
 * make a new release write every one of them again.
 */
public final class OwnPod {
  public static final String COMPONENT = "app.kubernetes.io/component";

  /** The user and the group of the helper image. */
  public static final int USER = 65_532;

  private static final List<String> SPEC_ORDER =
      List.of(
          "automountServiceAccountToken",
          "enableServiceLinks",
          "priorityClassName",
          "terminationGracePeriodSeconds",
          "securityContext",
          "nodeSelector",
          "tolerations",
          "imagePullSecrets",
          "volumes",
          "initContainers",
          "containers");
  private static final List<String> CONTAINER_ORDER =
      List.of(
          "name",
          "image",
          "imagePullPolicy",
          "workingDir",
          "command",
          "env",
          "volumeMounts",
          "securityContext",
          "resources");

  private final ObjectNode pod;
  private final ObjectNode spec;

  private OwnPod(ObjectNode pod, String component) {
    this.pod = pod;
    Meta.setLabel(pod, "app.kubernetes.io/managed-by", "podwright");
    Meta.setLabel(pod, COMPONENT, component);
    Meta.setLabel(pod, "sidecar.istio.io/inject", "false");
    Meta.setAnnotation(pod, "linkerd.io/inject", "disabled");
    this.spec = Edits.objectAt(pod, "spec").put("automountServiceAccountToken", false);
  }

  /**
   * Fills in a pod or a pod template that has only its metadata.
   *
   * @param namesUser whether it asks to run as {@link #USER}. OpenShift assigns its own
   */
  public static OwnPod restricted(ObjectNode pod, String component, boolean namesUser) {
    var built = new OwnPod(pod, component);
    ObjectNode context =
        built
            .spec
            .put("enableServiceLinks", false)
            .put("terminationGracePeriodSeconds", 1)
            .putObject("securityContext");
    if (namesUser) {
      context.put("runAsUser", USER).put("runAsGroup", USER);
    }
    context.putObject("seccompProfile").put("type", "RuntimeDefault");
    return built;
  }

  /** Adds to a template that the platform team wrote, which keeps its own security settings. */
  public static OwnPod fromTemplate(ObjectNode template, String component) {
    return new OwnPod(template, component);
  }

  /** A container's part of the restricted Pod Security level. */
  public static ObjectNode containerSecurityContext() {
    ObjectNode context = Json.object().put("allowPrivilegeEscalation", false);
    context.putObject("capabilities").putArray("drop").add("ALL");
    return context.put("readOnlyRootFilesystem", true).put("runAsNonRoot", true);
  }

  /** For the fields that only one kind of pod sets. */
  public ObjectNode spec() {
    return spec;
  }

  /** It is never restarted, and is stopped when the deadline has passed. */
  public OwnPod runningOnce(Duration deadline) {
    spec.put("restartPolicy", "Never").put("activeDeadlineSeconds", deadline.toSeconds());
    return this;
  }

  public OwnPod onLinux(Map<String, String> nodeSelector) {
    nodeSelector.forEach(spec.putObject("nodeSelector").put("kubernetes.io/os", "linux")::put);
    return this;
  }

  /**
   * Uses node affinity, since a kubelet rejects a pod with a nodeName at once when the node is
   * full.
   */
  public OwnPod onNode(String node) {
    Edits.objectAt(Edits.objectAt(spec, "affinity"), "nodeAffinity")
        .putObject("requiredDuringSchedulingIgnoredDuringExecution")
        .putArray("nodeSelectorTerms")
        .addObject()
        .putArray("matchFields")
        .addObject()
        .put("key", "metadata.name")
        .put("operator", "In")
        .putArray("values")
        .add(node);
    return this;
  }

  /** {@code tolerations} is a list, as a pod has it. */
  public OwnPod tolerating(JsonNode tolerations) {
    tolerations.forEach(toleration -> Edits.listAt(spec, "tolerations").add(toleration));
    return this;
  }

  /** Tolerates the taints that have these keys, whatever their value and effect. */
  public OwnPod tolerating(List<String> keys) {
    keys.forEach(key -> Edits.listAt(spec, "tolerations").add(Scheduling.tolerationOf(key)));
    return this;
  }

  /** Returns the volume's source, such as its {@code secret}, to be filled in. */
  public ObjectNode addVolume(String name, String sourceField) {
    return Edits.listAt(spec, "volumes").addObject().put("name", name).putObject(sourceField);
  }

  public OwnContainer addInitContainer(String name, String image, List<String> command) {
    return add("initContainers", name, image, command);
  }

  public OwnContainer addContainer(String name, String image, List<String> command) {
    return add("containers", name, image, command);
  }

  private OwnContainer add(String list, String name, String image, List<String> command) {
    return new OwnContainer(
        Edits.listAt(spec, list)
            .addObject()
            .put("name", name)
            .put("image", image)
            .put("imagePullPolicy", "IfNotPresent")
            .set("command", Json.array(command))
            .set("securityContext", containerSecurityContext()));
  }

  /** The object that it was given, complete. */
  public ObjectNode build() {
    moveLast(spec, SPEC_ORDER);
    for (String list : List.of("initContainers", "containers")) {
      spec.path(list).forEach(container -> moveLast((ObjectNode) container, CONTAINER_ORDER));
    }
    return pod;
  }

  private static void moveLast(ObjectNode object, List<String> fields) {
    fields.stream().filter(object::has).forEach(field -> object.set(field, object.remove(field)));
  }

  /** One container of such a pod. */
  public record OwnContainer(ObjectNode json) {
    public OwnContainer env(String name, String value) {
      Edits.listAt(json, "env").addObject().put("name", name).put("value", value);
      return this;
    }

    public OwnContainer mount(String volume, String path, boolean readOnly) {
      ObjectNode mount =
          Edits.listAt(json, "volumeMounts").addObject().put("name", volume).put("mountPath", path);
      if (readOnly) {
        mount.put("readOnly", true);
      }
      return this;
    }

    /** If it fails and leaves no termination message, the end of its log is taken as one. */
    public OwnContainer reportingItsLog() {
      json.put("terminationMessagePolicy", "FallbackToLogsOnError");
      return this;
    }

    /** Asks for amounts that quotas and the namespace's LimitRanges accept. */
    public OwnContainer resource(
        String name, String request, String limit, List<LimitRange> ranges) {
      LimitRange.fit(json, name, request, limit, ranges);
      return this;
    }
  }
}
