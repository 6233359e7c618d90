package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.Api;
import dev.podwright.api.CuratedImageSpec;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.reconcile.ManagedObjects;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The DaemonSet of one image. Its pod runs the helper's static busybox within the image, so it asks
 * nothing of the image, and the kubelet counts the image as in use.
 */
record PrepullDaemonSet(
    PrepullSettings settings,
    JsonNode owner,
    CuratedImageSpec spec,
    ImageReference image,
    List<JsonNode> limitRanges) {
  static final Resource CURATED_IMAGES = CompiledCuratedImage.TYPE.resource();
  static final Resource DAEMON_SETS = new Resource("apps/v1", "DaemonSet", "daemonsets");

  /** On a DaemonSet and its pods. The value is the DaemonSet's name. */
  static final String LABEL = Api.GROUP + "/prepull";

  /** On a DaemonSet: the name of its CuratedImage. */
  static final String OWNER = Api.GROUP + "/curated-image";

  private static final String APPLIED = Api.GROUP + "/applied";
  private static final String HELPERS_BUSYBOX = "/opt/podwright/bin/busybox";
  private static final String BUSYBOX = "/podwright-prepull/busybox";

  /** It fits in a label, and no two CuratedImages share one. */
  static String nameFor(String curatedImage) {
    return curatedImage.matches("[-a-z0-9]{1,50}")
        ? "prepull-" + curatedImage
        : "prepull."
            + curatedImage.substring(0, Math.min(curatedImage.length(), 40)).replace('.', '-')
            + "-"
            + ManagedObjects.fingerprint(curatedImage);
  }

  /**
   * The API server fills in defaults, so it is compared by a fingerprint and by what matters most.
   */
  static boolean isCurrent(JsonNode existing, JsonNode wanted) {
    return Meta.annotation(existing, APPLIED).equals(Meta.annotation(wanted, APPLIED))
        && Stream.of(
                "/metadata/labels/" + LABEL.replace("/", "~1"),
                "/spec/template/spec/containers/0/image",
                "/spec/template/spec/nodeSelector")
            .allMatch(field -> existing.at(field).equals(wanted.at(field)));
  }

  /** Replaces all that {@link #build} sets, but for the selector, which never changes. */
  static JsonNode patchTo(JsonNode wanted) {
    ArrayNode patch = Json.MAPPER.createArrayNode();
    Stream.of(
            "/metadata/labels",
            "/metadata/annotations",
            "/metadata/ownerReferences",
            "/spec/template",
            "/spec/updateStrategy")
        .forEach(
            field ->
                patch
                    .addObject()
                    .put("op", "add")
                    .put("path", field)
                    .set("value", wanted.at(field)));
    return patch;
  }

  ObjectNode build() {
    String name = nameFor(Meta.name(owner));
    JsonNode prepull = owner.path("spec").path("prepull");
    ObjectNode set = ManagedObjects.object(DAEMON_SETS, name, CURATED_IMAGES, owner);
    Meta.setLabel(set, LABEL, name);
    Meta.setAnnotation(set, OWNER, Meta.name(owner));
    ObjectNode setSpec = set.putObject("spec").put("revisionHistoryLimit", 1);
    setSpec.putObject("selector").putObject("matchLabels").put(LABEL, name);
    setSpec
        .putObject("updateStrategy")
        .put("type", "RollingUpdate")
        .putObject("rollingUpdate")
        .set(
            "maxUnavailable",
            prepull.has("maxUnavailable")
                ? prepull.get("maxUnavailable")
                : setSpec.stringNode("100%"));
    ObjectNode template = setSpec.putObject("template");
    Meta.setLabel(template, LABEL, name);
    ManagedObjects.markPod(template, "prepull");
    template.set("spec", pod(prepull));
    Meta.setAnnotation(set, APPLIED, ManagedObjects.fingerprint(set.toString()));
    return set;
  }

  private ObjectNode pod(JsonNode prepull) {
    ObjectNode pod =
        Json.object()
            .put("automountServiceAccountToken", false)
            .put("enableServiceLinks", false)
            .put("priorityClassName", "podwright-prepull")
            .put("terminationGracePeriodSeconds", 1);
    pod.set("securityContext", settings.helper().podSecurityContext());
    Json.stringMap(prepull.path("nodeSelector"))
        .forEach(pod.putObject("nodeSelector").put("kubernetes.io/os", "linux")::put);
    prepull
        .path("tolerations")
        .forEach(toleration -> Edits.listAt(pod, "tolerations").add(toleration));
    settings
        .startupTaints()
        .forEach(key -> Edits.listAt(pod, "tolerations").add(Scheduling.tolerationOf(key)));
    requireNonNullElse(spec.pullSecrets(), List.<String>of())
        .forEach(secret -> Edits.listAt(pod, "imagePullSecrets").addObject().put("name", secret));
    pod.putArray("volumes").addObject().put("name", "tools").putObject("emptyDir");
    // With "pull", an image that cannot start leaves its pod Pending. Only such pods are watched.
    pod.putArray("initContainers")
        .add(
            container(
                "tools",
                settings.helper().image(),
                HELPERS_BUSYBOX,
                "cp",
                HELPERS_BUSYBOX,
                BUSYBOX))
        .add(container("pull", image.toString(), BUSYBOX, "true"));
    pod.putArray("containers")
        .add(
            container(
                "keep", image.toString(), BUSYBOX, "sleep", String.valueOf(Integer.MAX_VALUE)));
    return pod;
  }

  private ObjectNode container(String name, String runs, String... command) {
    ObjectNode tools =
        Json.object()
            .put("name", "tools")
            .put("mountPath", BUSYBOX.substring(0, BUSYBOX.lastIndexOf('/')));
    return PullContainer.of(name, runs, List.of(command), List.of(tools), limitRanges);
  }
}
