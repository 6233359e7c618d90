package dev.podwright.nodes.prepull;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Node;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.JsonWatch;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.nodes.policy.NodeImages;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Tells from the pre-pull DaemonSets, and their running pods, which images a new node lacks. */
public final class CuratedImagesOnNodes implements NodeImages {
  /**
   * Taints that a node loses as it starts, such as Kubernetes' own and a network plugin's. A
   * DaemonSet that does not tolerate them is still on its way.
   */
  private static final Pattern PASSING =
      Pattern.compile(
          "node\\.(cloudprovider\\.)?kubernetes\\.io/.*|.*cluster-autoscaler\\.kubernetes\\.io/.*|.*(not-?ready|uninitialized|unregistered|startup).*",
          Pattern.CASE_INSENSITIVE);

  private final JsonWatch daemonSets;
  private final JsonWatch pods;

  public CuratedImagesOnNodes(ControllerContext context) {
    Cluster cluster = context.api().cluster();
    this.daemonSets =
        new JsonWatch(cluster, PrepullDaemonSet.DAEMON_SETS, any -> "")
            .in(PrepullSettings.NAMESPACE)
            .selecting(PrepullDaemonSet.LABEL)
            .keeping(
                set ->
                    Json.object()
                        .put("name", Meta.name(set))
                        .put("curatedImage", Meta.annotation(set, PrepullDaemonSet.OWNER))
                        .set("placement", Scheduling.placementOf(set.at("/spec/template/spec"))));
    this.pods =
        new JsonWatch(cluster, Resource.PODS, pod -> Json.text(pod, "node"))
            .in(PrepullSettings.NAMESPACE)
            .selecting(PrepullDaemonSet.LABEL)
            .where("status.phase=Running")
            .keeping(
                pod ->
                    Json.object()
                        .put("node", Json.text(pod, "spec", "nodeName"))
                        .put("daemonSet", Meta.label(pod, PrepullDaemonSet.LABEL)));
  }

  @Override
  public void start(Consumer<String> changed) {
    daemonSets.start(changed);
    pods.start(changed);
  }

  @Override
  public boolean isSynced() {
    return daemonSets.isSynced() && pods.isSynced();
  }

  @Override
  public List<String> missingOn(JsonNode node) {
    List<String> present =
        pods.withKey(Meta.name(node)).stream().map(pod -> Json.text(pod, "daemonSet")).toList();
    return daemonSets.withKey("").stream()
        .filter(
            set ->
                !present.contains(Json.text(set, "name"))
                    && isMeantFor(set.path("placement"), node))
        .map(set -> Json.text(set, "curatedImage"))
        .toList();
  }

  static boolean isMeantFor(JsonNode podSpec, JsonNode node) {
    return Scheduling.selects(podSpec, Node.of(node))
        && Node.of(node)
            .hardTaints()
            .allMatch(
                taint ->
                    PASSING.matcher(taint.key()).matches()
                        || taint.isToleratedBy(podSpec.path("tolerations")));
  }
}
