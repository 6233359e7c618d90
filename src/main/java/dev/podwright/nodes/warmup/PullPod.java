package dev.podwright.nodes.warmup;

import dev.podwright.api.Api;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.k8s.reconcile.PodStatuses;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.nodes.prepull.PrepullSettings;
import dev.podwright.nodes.prepull.PullContainer;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The pod that brings one image to one node. A tenant chose the image, and could redirect any
 * program that were mounted into it. So the pod's command is the root folder, which cannot run: the
 * kubelet pulls the image, fails to start the container, and keeps the image while the pod exists.
 *
 * @param object its name, namespace and UID
 * @param failure present for {@link State#IMAGE_FAILED}
 */
record PullPod(JsonNode object, String image, String node, State state, Optional<Cause> failure) {
  static final String LABEL = Api.GROUP + "/waiting-jobs";

  /** The chart makes it, with no pull secrets. */
  private static final String ACCOUNT = "podwright-waiting-jobs";

  /** A pull that hangs must not keep the node from the next. */
  private static final int MAX_SECONDS = 3600;

  private static final Set<String> PULL_ERRORS =
      Set.of(
          "ErrImagePull",
          "ImagePullBackOff",
          "InvalidImageName",
          "ImageInspectError",
          "RegistryUnavailable",
          "SignatureValidationFailed");

  /** Some runtimes look for the command before they create the container. */
  private static final Set<String> START_ERRORS =
      Set.of("CreateContainerError", "RunContainerError", "CrashLoopBackOff");

  enum State {
    PULLING,
    PULLED,
    IMAGE_FAILED,
    /** The kubelet refused the pod, or stopped it. */
    NODE_FAILED
  }

  static String nameFor(String image, String node) {
    return "waiting-" + ManagedObjects.fingerprint(image) + "-" + ManagedObjects.fingerprint(node);
  }

  static ObjectNode build(
      String image,
      String node,
      JsonNode owner,
      PrepullSettings settings,
      List<JsonNode> limitRanges) {
    ObjectNode pod =
        ManagedObjects.object(
            Resource.PODS, nameFor(image, node), CompiledNodeWarmup.TYPE.resource(), owner);
    ManagedObjects.markPod(pod, "prepull");
    Meta.setLabel(pod, LABEL, "true");
    ObjectNode spec =
        pod.putObject("spec")
            .put("nodeName", node)
            .put("restartPolicy", "Never")
            .put("serviceAccountName", ACCOUNT)
            .put("automountServiceAccountToken", false)
            .put("enableServiceLinks", false)
            .put("priorityClassName", "podwright-prepull")
            .put("activeDeadlineSeconds", MAX_SECONDS)
            .put("terminationGracePeriodSeconds", 1);
    spec.set("securityContext", settings.helper().podSecurityContext());
    owner
        .at("/spec/tolerations")
        .forEach(toleration -> Edits.listAt(spec, "tolerations").add(toleration));
    settings
        .startupTaints()
        .forEach(key -> Edits.listAt(spec, "tolerations").add(Scheduling.tolerationOf(key)));
    spec.putArray("containers")
        .add(PullContainer.of("pull", image, List.of("/"), List.of(), limitRanges));
    return pod;
  }

  /** What a watch keeps. */
  static ObjectNode trim(ObjectNode pod) {
    Edits.objectAt(pod, "metadata").retain("name", "namespace", "uid", "deletionTimestamp");
    PodStatuses.trimStatus(pod);
    Edits.objectAt(pod, "status").remove("conditions");
    return pod.put("image", Json.text(pod.at("/spec/containers/0/image")))
        .put("node", Json.text(pod, "spec", "nodeName"))
        .without("spec");
  }

  /** Of a trimmed pod. */
  static PullPod of(JsonNode pod) {
    JsonNode container = PodStatuses.state(pod);
    String waiting = Json.text(container, "waiting", "reason");
    boolean wasCreated =
        container.path("terminated").has("containerID") || START_ERRORS.contains(waiting);
    State state =
        PULL_ERRORS.contains(waiting)
            ? State.IMAGE_FAILED
            : wasCreated
                ? State.PULLED
                : PodStatuses.hasEnded(pod) ? State.NODE_FAILED : State.PULLING;
    return new PullPod(
        pod,
        Json.text(pod, "image"),
        Json.text(pod, "node"),
        state,
        state == State.IMAGE_FAILED
            ? Optional.of(Cause.of(container.path("waiting")))
            : Optional.empty());
  }

  boolean isLeaving() {
    return Meta.isBeingDeleted(object);
  }
}
