package dev.podwright.nodes.prepull;

import dev.podwright.k8s.LimitRange;
import dev.podwright.k8s.OwnPod;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Scope;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the pods that pre-pull curated images have in common with those for waiting jobs. */
public final class PrepullPods {
  public static final Scope LIMIT_RANGES =
      Scope.all(Resource.LIMIT_RANGES).in(PrepullSettings.NAMESPACE);

  private PrepullPods() {}

  /**
   * Fills in a pod or a template. Any workload may preempt it, and no start-up taint keeps it away.
   */
  public static OwnPod newPod(ObjectNode object, PrepullSettings settings, JsonNode tolerations) {
    OwnPod pod = OwnPod.restricted(object, "prepull", settings.helper().namesUser());
    pod.spec().put("priorityClassName", "podwright-prepull");
    return pod.tolerating(tolerations).tolerating(settings.startupTaints());
  }

  /** The container is there only so that the kubelet pulls its image, and gets next to nothing. */
  public static OwnPod.OwnContainer confine(
      OwnPod.OwnContainer container, List<LimitRange> ranges) {
    container.json().put("workingDir", "/");
    return container
        // CUDA images set this to "all", for which NVIDIA's runtime hands over every GPU.
        .env("NVIDIA_VISIBLE_DEVICES", "void")
        .resource("cpu", "1m", "200m", ranges)
        .resource("memory", "8Mi", "64Mi", ranges);
  }
}
