package dev.podwright.nodes.prepull;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.reconcile.PodStatuses;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A pre-pull pod that cannot start: where, with which image, and why. */
record FailingPod(String node, String image, String reason, String message) {
  private static final String FIELD = "failure";
  private static final String AFFINITY_NODE =
      "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchFields/0/values/0";

  /** Empty for a pod that is starting normally, or is being deleted. */
  static Optional<FailingPod> of(JsonNode pod) {
    return causeOf(pod)
        .filter(cause -> !Meta.isBeingDeleted(pod))
        .map(
            cause ->
                new FailingPod(
                    Json.text(
                        pod.at(
                            pod.path("spec").has("nodeName") ? "/spec/nodeName" : AFFINITY_NODE)),
                    Json.text(pod.at("/spec/containers/0/image")),
                    Set.of("ErrImagePull", "ImagePullBackOff").contains(cause.reason())
                        ? "PullFailed"
                        : cause.reason(),
                    Text.printable(Text.cut(cause.message(), 800))));
  }

  /**
   * What the watch keeps of a pod. It keeps nothing of one that is not failing, so its progress
   * wakes no one.
   */
  static ObjectNode trim(ObjectNode pod) {
    ObjectNode kept = Json.object();
    of(pod)
        .ifPresent(
            failing -> {
              Meta.setLabel(kept, PrepullDaemonSet.LABEL, Meta.label(pod, PrepullDaemonSet.LABEL));
              kept.set(FIELD, Json.MAPPER.valueToTree(failing));
            });
    return kept;
  }

  static FailingPod ofTrimmed(JsonNode kept) {
    return Json.MAPPER.treeToValue(kept.path(FIELD), FailingPod.class);
  }

  private static Optional<Cause> causeOf(JsonNode pod) {
    JsonNode status = pod.path("status");
    if (status.has("reason")) {
      return Optional.of(Cause.of(status));
    }
    return status
        .path("initContainerStatuses")
        .valueStream()
        .map(
            container ->
                container
                    .path(container.path("state").has("terminated") ? "state" : "lastState")
                    .path("terminated"))
        .filter(ended -> ended.path("exitCode").intValue(0) != 0)
        .findFirst()
        .map(
            ended ->
                new Cause(
                    "CannotStart",
                    (Json.text(ended, "reason") + " " + Json.text(ended, "message")).strip()))
        .or(() -> PodStatuses.whyItWaits(pod));
  }
}
