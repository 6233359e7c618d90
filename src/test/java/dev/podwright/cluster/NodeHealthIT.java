package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Taints the cluster's first node. The agent reads a file that the test writes. */
@Isolated
class NodeHealthIT extends InNamespace {
  private static final String NODE = "node-1";
  private static final JsonNode NODE_OBJECT =
      Yaml.object("{apiVersion: v1, kind: Node, metadata: {name: " + NODE + "}}");
  private static final String CHECKS = "podwright-node-health";
  private static final String TAINT = "podwright.dev/unhealthy";
  private static final String CONTROLLER =
      "system:serviceaccount:" + TestCluster.SYSTEM + ":podwright-controller";

  private final Instant start = Instant.now();
  private String agent = "";

  @BeforeEach
  void haveANode() {
    cluster.requireTestbed();
    if (!cluster.hasNode()) {
      cluster.api().create("", NODE_OBJECT).ok();
    }
  }

  @AfterEach
  void leaveTheNodeAsItWas() {
    if (cluster == null || !cluster.isDisposable()) {
      return;
    }
    if (!agent.isEmpty()) {
      cluster.tool("kubectl", agent, List.of("delete", "-f", "-", "--wait=false")).ok();
    }
    cluster.kubectl("delete", "nodehealthpolicy", policyName("h"), "--ignore-not-found").ok();
    cluster.kubectl("-n", CHECKS, "delete", "configmap", namespace, "--ignore-not-found").ok();
    cluster.kubectl("taint", "node", NODE, "example.com/other-");
    cluster
        .kubectl(
            "patch",
            "node",
            NODE,
            "--subresource=status",
            "-p",
            "{\"status\":{\"conditions\":[{\"type\":\"GPUMissing\",\"$patch\":\"delete\"}]}}")
        .ok();
    awaitTaints();
    TestCluster.eventually(
        () -> assertThat(Meta.annotation(get("node/" + NODE), "podwright.dev/health")).isEmpty());
    if (!cluster.hasNode()) {
      cluster.api().delete("", NODE_OBJECT).ok();
    }
  }

  private void enforce(String spec) {
    ObjectNode policy = Yaml.object(Yaml.policy("NodeHealthPolicy", policyName("h"), spec));
    Meta.setLabel(policy, LABEL, namespace);
    send(policy, "apply").ok();
    cluster.awaitPolicies();
  }

  private String check() {
    return """
        check:
          retryInterval: 3s
          template:
            spec:
              securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
              containers:
              - name: check
                image: %s
                command: [sh, -c, 'echo bandwidth is low; exit $STATUS']
                envFrom: [{configMapRef: {name: %s}}]
                securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        """
        .formatted(images.shell(), namespace);
  }

  private void checksExitWith(int status) {
    send(
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {STATUS: '%d'}}"
                .formatted(namespace, status),
            "apply",
            "--namespace=" + CHECKS)
        .ok();
  }

  private void awaitTaints(String... keys) {
    TestCluster.eventually(
        () ->
            assertThat(get("node/" + NODE).at("/spec/taints").findValuesAsString("key"))
                .containsExactlyInAnyOrder(keys));
  }

  /** The controller's Events about the node during this test, in order. */
  private List<String> steps() {
    return cluster
        .api()
        .list(
            "default",
            "events",
            "fieldSelector=involvedObject.kind=Node,reportingComponent=podwright.dev/controller")
        .stream()
        .filter(event -> Json.instant(event.path("eventTime")).orElseThrow().isAfter(start))
        .sorted(Comparator.comparing(event -> Json.text(event, "eventTime")))
        .map(event -> Json.text(event, "reason") + ": " + Json.text(event, "message"))
        .toList();
  }

  private void awaitStep(String reason, String... words) {
    TestCluster.eventually(
        () ->
            assertThat(steps())
                .anySatisfy(step -> assertThat(step).startsWith(reason + ": ").contains(words)));
  }

  private void awaitAgentLog(String words) {
    TestCluster.eventually(
        () ->
            assertThat(
                    cluster
                        .kubectl("-n", "kube-system", "logs", "daemonset/podwright-node-agent")
                        .out())
                .contains(words));
  }

  @Test
  void aFaultTaintsAFailingCheckHoldsAndAPassingCheckLifts() throws IOException {
    Path log = Files.createDirectories(cluster.directory().resolve(namespace)).resolve("kern.log");
    Files.writeString(log, "NVRM: Xid (PCI:0000:01:00): 48, an old line\n");
    checksExitWith(3);
    enforce(check());
    agent =
        cluster
            .helm(
                "template",
                "podwright",
                "charts/podwright",
                "-f",
                cluster.directory() + "/etc/values.yaml",
                "--show-only=templates/node-agent.yaml",
                "--set=nodeHealth.agent.nodeSelector.kubernetes\\.io/hostname=" + NODE,
                "--set=nodeHealth.agent.enabled=true,nodeHealth.agent.log=" + log)
            .ok();
    cluster.tool("kubectl", agent, List.of("apply", "-f", "-")).ok();
    cluster.kubectl("taint", "node", NODE, "example.com/other=x:PreferNoSchedule").ok();
    awaitAgentLog("Following");

    Files.writeString(
        log,
        """
        NVRM: Xid (PCI:0000:38:00): 13, pid=7, name=a): 79, Graphics Exception
        nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32 egress non-posted PRIV error (First)
        [6781741.548779] NVRM: Xid (PCI:0000:91:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.
        """,
        StandardOpenOption.APPEND);
    awaitTaints(TAINT, "example.com/other");
    awaitStep("CheckFailed", "exited with 3, saying \"bandwidth is low\"", "Xid 79");
    assertThat(kubectl("get", "nodehealthpolicy", policyName("h")).ok())
        .containsPattern("True +1 +0");

    cluster
        .kubectl(
            "-n",
            TestCluster.SYSTEM,
            "delete",
            "pods",
            "-l",
            "app.kubernetes.io/component=controller")
        .ok();
    checksExitWith(0);
    awaitTaints("example.com/other");
    awaitStep("Untainted", "Xid 79");
    assertThat(steps().stream().map(step -> step.split(":", 2)[0]))
        .containsSubsequence(
            "FaultSeen", "Tainted", "CheckStarted", "CheckFailed", "CheckPassed", "Untainted")
        .containsOnlyOnce("FaultSeen", "Tainted");
    assertThat(
            cluster
                .kubectl("-n", "kube-system", "logs", "daemonset/podwright-node-agent")
                .ok()
                .lines()
                .filter(line -> line.contains("Reported")))
        .singleElement()
        .asString()
        .endsWith("Xid 79");
    TestCluster.eventually(
        () -> assertThat(cluster.get("-n", CHECKS, "jobs").get("items")).isEmpty());
  }

  @Test
  void aPodsLogOnlyStartsACheckWhoseFailureTaints() {
    kubectl(
            "create",
            "rolebinding",
            "logs",
            "--clusterrole=podwright-log-reader",
            "--user=" + CONTROLLER)
        .ok();
    checksExitWith(0);
    enforce(
        check() + "podLogs: {namespaces: [" + namespace + "], patterns: [invalid device ordinal]}");
    ObjectNode pod = shellPod("echo token=hunter2 CUDA error: invalid device ordinal; exit 1");
    Yaml.spec(pod).put("nodeName", NODE);
    send(pod, "create").ok();
    awaitStep("CheckPassed", "in the log of the pod " + namespace + "/p");
    assertThat(steps()).noneMatch(step -> step.startsWith("Tainted") || step.contains("hunter2"));

    checksExitWith(1);
    // It ends after the pause between two checks.
    pod = shellPod("sleep 4; echo invalid device ordinal; exit 1");
    pod.withObject("/metadata").put("name", "q");
    Yaml.spec(pod).put("nodeName", NODE);
    send(pod, "create").ok();
    awaitStep("Tainted", "a failed check, after", namespace + "/q");
    awaitTaints(TAINT);
  }

  @Test
  @OnControlPlane
  void theProblemDetectorIsHeardWithinTheCap() {
    String heard = "problemDetector: {conditions: [GPUMissing], eventReasons: [XidError]}\n";
    enforce(heard + "maxTaintedNodes: 0");
    for (int code : List.of(95, 13)) {
      send(
              "{apiVersion: v1, kind: Event, metadata: {generateName: xid-}, type: Warning, reason: XidError, involvedObject: {kind: Node, name: %s}, message: 'NVRM: Xid (PCI:0000:01:00): %d, pid=1'}"
                  .formatted(NODE, code),
              "create",
              "--namespace=default")
          .ok();
    }
    awaitStep("TaintHeldBack", "maxTaintedNodes of 0", "95, pid=1");
    awaitTaints();
    enforce(heard);
    awaitTaints(TAINT);
    cluster.kubectl("taint", "node", NODE, TAINT + "-").ok();
    awaitStep("Untainted", "Someone else removed");

    cluster
        .kubectl(
            "patch",
            "node",
            NODE,
            "--subresource=status",
            "-p",
            "{\"status\":{\"conditions\":[{\"type\":\"GPUMissing\",\"status\":\"True\",\"message\":\"7 of 8\",\"lastTransitionTime\":\""
                + start.truncatedTo(ChronoUnit.SECONDS)
                + "\"}]}}")
        .ok();
    awaitStep("Tainted", "the condition GPUMissing: 7 of 8");
    awaitTaints(TAINT);
    assertThat(steps()).noneMatch(step -> step.contains("13, pid=1"));
  }
}
