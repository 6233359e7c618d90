package dev.podwright.workload.operators;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What KubeRay does with pod templates. */
public final class KubeRay {

  /**
   * The init container that KubeRay makes for a worker, with a copy of the Ray container's mounts.
   */
  public static final String WAITER = "wait-gcs-ready";

  private static final String OWN_COMMAND = "ray.io/overwrite-container-cmd";

  /** Says that the mark above is Podwright's. A re-apply keeps both, and drops the command. */
  private static final String SPELLED_OUT = "podwright.dev/ray-command";

  /** KubeRay puts the command that it would have run in this variable. */
  private static final String START =
      "ulimit -n ${RAY_START_ULIMIT_OPEN_FILES:-65536}; eval \"$KUBERAY_GEN_RAY_START_CMD\"";

  private KubeRay() {}

  /** Whether it is a head or a worker. Ray runs in the first container. */
  public static boolean isNode(PodTemplate pod) {
    return pod.role() == PodTemplate.Role.RAY_NODE
        || !Meta.label(pod.node(), "ray.io/node-type").isEmpty();
  }

  /**
   * KubeRay joins a template's words without quoting, which would break a wrapper. So the command
   * that it would build is written out, and marked as one to leave alone.
   */
  static void spellOutCommand(PodTemplate pod, Container ray) {
    String own =
        Stream.concat(ray.command().stream(), Json.strings(ray.node().path("args")).stream())
            .collect(Collectors.joining(" "));
    // KubeRay copies the mark from the cluster to each of its templates.
    boolean isMarkedOnCluster =
        Json.text(pod.workload(), "apiVersion").startsWith("ray.io/")
            && Meta.annotation(pod.workload(), OWN_COMMAND).equalsIgnoreCase("true");
    if (!own.contains("ray start")
        && !isMarkedOnCluster
        && (pod.annotation(SPELLED_OUT).isEmpty()
            ? !pod.annotation(OWN_COMMAND).equalsIgnoreCase("true")
            : !own.contains("KUBERAY_GEN_RAY_START_CMD"))) {
      pod.setAnnotation(SPELLED_OUT, "true");
      pod.setAnnotation(OWN_COMMAND, "true");
      ray.setCommand(List.of("/bin/bash", "-c", "--"));
      ray.node().set("args", Json.array(List.of(own.isEmpty() ? START : own + " && " + START)));
    }
  }
}
