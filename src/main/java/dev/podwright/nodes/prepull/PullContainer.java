package dev.podwright.nodes.prepull;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.injection.HelperImage;
import dev.podwright.k8s.reconcile.LimitRangeFit;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A container that is there only so that the kubelet pulls its image. */
public final class PullContainer {
  private PullContainer() {}

  public static ObjectNode of(
      String name,
      String image,
      List<String> command,
      List<ObjectNode> mounts,
      List<JsonNode> limitRanges) {
    ObjectNode container =
        Json.object()
            .put("name", name)
            .put("image", image)
            .put("imagePullPolicy", "IfNotPresent")
            .put("workingDir", "/");
    container.set("command", Json.array(command));
    // CUDA images set this to "all", for which NVIDIA's runtime hands over every GPU.
    container
        .putArray("env")
        .addObject()
        .put("name", "NVIDIA_VISIBLE_DEVICES")
        .put("value", "void");
    mounts.forEach(mount -> Edits.listAt(container, "volumeMounts").add(mount));
    container.set("securityContext", HelperImage.securityContext());
    LimitRangeFit.set(container, "cpu", "1m", "200m", limitRanges);
    LimitRangeFit.set(container, "memory", "8Mi", "64Mi", limitRanges);
    return container;
  }
}
