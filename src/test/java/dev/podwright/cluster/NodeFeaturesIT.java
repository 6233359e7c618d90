package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the chart's optional rights over nodes are for, on real nodes. */
class NodeFeaturesIT extends OnNodePolicies {
  private static final String FORGED = Annotations.NODE_HOOKS + "=node-1:forged";
  private static final String ONE_GPU = "{limits: {nvidia.com/gpu: 1}}";

  private ObjectNode named(String name, String placement) {
    ObjectNode pod = Yaml.annotated(shellPod("true"), "node-hooks", "forged:" + policyName("pool"));
    pod.withObject("/metadata").put("name", name);
    Yaml.spec(pod).setAll(Yaml.object(placement));
    return pod;
  }

  private static String affinityFor(String node) {
    return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [%s]}]}]}}}"
        .formatted(node);
  }

  @Test
  void eachPodGetsTheHooksOfItsNode() {
    String pool =
        hook(
            "pool",
            "echo pool",
            "onNodes: {kubernetes.io/hostname: node-2}\nreplaces: [" + policyName("usual") + "]");
    applyPolicies(hook("usual", "echo usual", ""), pool);
    Map<String, String> expected =
        Map.of("one", "usual\n", "two", "pool\n", "named", "pool\n", "gated", "usual\n");
    Stream.of(
            named("one", affinityFor("node-1")),
            named("two", affinityFor("node-2")),
            named("named", "nodeName: node-2"),
            named(
                "gated", affinityFor("node-1") + "\nschedulingGates: [{name: example.com/queue}]"))
        .forEach(pod -> send(pod, "create").ok());

    TestCluster.eventually(
        () ->
            assertThat(kubectl("annotate", "pod/gated", FORGED, "--dry-run=server").refused())
                .contains("only Podwright may set or change"));
    // A pod keeps the hooks that it was admitted with, and they are chosen for it even then.
    kubectl("delete", "startuphook", policyName("pool")).ok();
    kubectl("patch", "pod/gated", "--type=merge", "-p", "{\"spec\": {\"schedulingGates\": null}}")
        .ok();
    expected.forEach(
        (pod, log) -> {
          awaitPhase(pod, "Succeeded", "Failed");
          assertThat(kubectl("logs", pod, "-c", "main").ok()).as(pod).isEqualTo(log);
        });
    for (String edit : List.of(FORGED, Annotations.NODE_HOOKS + "-")) {
      assertThat(kubectl("annotate", "--overwrite", "pod/two", edit).refused())
          .contains("only Podwright may set or change");
    }
  }

  @Test
  void aNodeThatJoinsIsHeldUntilItHasItsImageAndHasPassedItsCheck() {
    String pool = "nodeSelector: {kubernetes.io/hostname: node-3}\n";
    images.push(namespace, false, Map.of("version", namespace));
    kubectl(
            "wait",
            "--for=condition=Ready",
            applyClusterWide(
                "CuratedImage",
                "image: " + images.reference(namespace) + "\nprepull: {" + pool.strip() + "}"))
        .ok();
    applyClusterWide("NodeHealthPolicy", pool + check("sleep 2", "{}"));
    String warmup = applyClusterWide("NodeWarmup", pool + "check: true\nstartupTaint: " + STARTING);
    ObjectNode pod = shellPod("true");
    Yaml.spec(pod).setAll(Yaml.object(pool));
    send(pod, "create").ok();
    TestCluster.testbed("join", "node-3", STARTING).ok();
    try {
      awaitPhase("p", "Succeeded");
      assertThat(taintsOf("node-3")).isEmpty();
      assertThat(awaitEvent("default", "node/node-3", "The node is ready."))
          .containsSubsequence(
              "It waits for the curated images " + policyName("own") + ", and for its health check",
              "CheckPassed",
              "Released");
      JsonNode prepull =
          cluster.api().list(PREPULL, "pods", "fieldSelector=spec.nodeName=node-3").get(0);
      assertThat(Json.text(prepull.at("/status/containerStatuses/0/state/running/startedAt")))
          .isNotEmpty()
          .isLessThanOrEqualTo(Json.text(get("pod/p"), "status", "startTime"));
      TestCluster.eventually(
          () -> assertThat(kubectl("get", warmup).ok()).containsPattern("True +0 "));
    } finally {
      TestCluster.testbed("leave", "node-3").ok();
    }
  }

  @Test
  void aWaitingJobsImageIsPulledAndNoneOfItRuns() {
    images.push(namespace, true, Map.of("version", namespace));
    String image = images.reference(namespace);
    kubectl("delete", "imagepolicy", policyName("mirror")).ok();
    String warmup =
        applyClusterWide("NodeWarmup", "waitingJobs: {match: {namespaces: [" + namespace + "]}}");
    kubectl(
            "create",
            "secret",
            "docker-registry",
            "own",
            "--docker-server=private.registry.test",
            "--docker-username=tester",
            "--docker-password=correct-horse")
        .ok();
    String secret = image.replace(cluster.registry(), "private.registry.test");
    send(
            suspendedJob(
                "private",
                pod(
                    "imagePullSecrets: [{name: own}]\ncontainers: [{name: main, image: '"
                        + secret
                        + "', command: ['true']}]")),
            "create")
        .ok();
    send(
            suspendedJob(
                "train",
                pod("containers: [{name: main, image: '" + image + "', command: ['true']}]")),
            "create")
        .ok();

    TestCluster.eventually(
        () -> {
          JsonNode status = get(warmup).at("/status/waitingJobs");
          assertThat(status.path("images").findValuesAsString("nodes")).containsExactly("2/2");
          assertThat(status.path("leftOutImages").toString()).contains(secret, "PullFailed");
          assertThat(pullPods()).hasSize(2);
        });
    assertThat(pullPods())
        .allSatisfy(
            pull ->
                assertThat(
                        Json.text(pull.at("/status/containerStatuses/0/state/terminated/reason")))
                    .isEqualTo("StartError"));

    kubectl("patch", "job/train", "-p", "{\"spec\": {\"suspend\": false}}").ok();
    kubectl("wait", "--for=condition=Complete", "job/train", "--timeout=2m").ok();
    assertThat(kubectl("events").ok()).contains("\"" + image + "\" already present on machine");
    TestCluster.eventually(() -> assertThat(pullPods()).isEmpty());
  }

  private void giveEachNodeGpus(String amount) {
    for (String node : List.of("node-1", "node-2")) {
      cluster
          .api()
          .patch(
              "",
              "node/" + node + "/status",
              Yaml.object(
                  "status: {capacity: {nvidia.com/gpu: %1$s}, allocatable: {nvidia.com/gpu: %1$s}}"
                      .formatted(amount)))
          .ok();
    }
  }

  @Test
  void aJobLeavesAFaultyNodeWhichIsCheckedAndReturns() {
    giveEachNodeGpus("'1'");
    String policy =
        applyClusterWide(
            "NodeHealthPolicy",
            "problemDetector: {conditions: [GPUMissing]}\nevict: {after: 1s}\n"
                + check("true", ONE_GPU));
    try {
      cluster.kubectl("cordon", "node-1").ok();
      // It hangs on node-2, as on a GPU that has gone.
      ObjectNode pod = shellPod("[ $NODE = node-1 ] || sleep 600");
      Yaml.container(pod)
          .setAll(
              Yaml.object(
                  "resources: "
                      + ONE_GPU
                      + "\nenv: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]"));
      ObjectNode job = Yaml.workload("Job", pod);
      job.withObject("/spec")
          .setAll(
              Yaml.object(
                  "backoffLimit: 0\npodFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}"));
      send(job, "create").ok();
      ObjectNode bystander = shellPod("sleep 600");
      bystander.withObject("/metadata").put("name", "no-gpu");
      send(bystander, "create").ok();
      TestCluster.eventually(
          () ->
              assertThat(get("pods").findValuesAsString("phase"))
                  .containsExactly("Running", "Running"));
      cluster.kubectl("uncordon", "node-1").ok();

      setCondition("node-2", "GPUMissing", true);
      TestCluster.eventually(() -> assertThat(taintsOf("node-2")).containsExactly(UNHEALTHY));
      kubectl("wait", "--for=condition=Complete", "job/p", "--timeout=2m").ok();
      awaitEvent(
          namespace,
          "job/p",
          "EvictedFromFaultyNode",
          "Node node-2 has a hardware fault",
          "the condition GPUMissing");
      TestCluster.eventually(() -> assertThat(taintsOf("node-2")).isEmpty());
      assertThat(awaitEvent("default", "node/node-2", "Untainted"))
          .containsSubsequence("Tainted " + UNHEALTHY, "was evicted", "CheckPassed");
      assertThat(Json.text(get("pod/no-gpu"), "status", "phase")).isEqualTo("Running");
    } finally {
      cluster.kubectl("uncordon", "node-1").ok();
      kubectl("delete", policy).ok();
      setCondition("node-2", "GPUMissing", false);
      giveEachNodeGpus("null");
      TestCluster.eventually(() -> assertThat(taintsOf("node-2")).isEmpty());
    }
  }
}
