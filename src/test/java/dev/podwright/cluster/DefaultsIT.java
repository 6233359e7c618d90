package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.support.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class DefaultsIT extends InNamespace {
  private static String library(String name) {
    return SourceFile.read(Path.of("policies/library", name + ".yaml")).text();
  }

  @Test
  void theLibrarysDefaultsReachARunningJobAndSurviveEveryKindOfReApply() {
    kubectl("label", "namespace", namespace, "tier=gpu").ok();
    applyPolicies(
        library("shared-memory"),
        library("nccl"),
        library("gpu-tolerations"),
        library("pull-secret"),
        hook("h", "true", ""));
    ObjectNode pod =
        shellPod(
            "echo $NCCL_DEBUG $NCCL_SOCKET_IFNAME; [ $(df -k /dev/shm | awk 'NR == 2 {print $2}') -gt 65536 ]");
    Yaml.container(pod).putArray("env").addObject().put("name", "NCCL_DEBUG").put("value", "INFO");
    Yaml.spec(pod).putArray("tolerations").addObject().put("key", "own").put("operator", "Exists");
    for (String kind : List.of("Job", "Pod")) {
      for (String mode : List.of("--server-side=false", "--server-side=true")) {
        ObjectNode manifest = Yaml.workload(kind, pod);
        manifest.withObject("/metadata").put("name", "w" + mode.length());
        JsonNode stored = Json.MAPPER.readTree(send(manifest, "apply", mode, "-o", "json").ok());
        assertThat(stored.toString()).contains("nvidia.com/gpu", "registry-credentials");
        assertThat(
                Yaml.spec(
                        Json.MAPPER.readTree(
                            send(
                                    manifest,
                                    "apply",
                                    mode,
                                    "--force-conflicts=" + mode.endsWith("true"),
                                    "-o",
                                    "json")
                                .ok()))
                    .without("nodeName"))
            .isEqualTo(Yaml.spec(stored));
      }
    }
    kubectl("wait", "--for=condition=Complete", "job/w18", "--timeout=2m").ok();
    assertThat(kubectl("logs", "job/w18", "-c", "main").ok()).isEqualTo("INFO eth0\n");
    Yaml.container(pod)
        .withArray("/env")
        .addObject()
        .put("name", "NCCL_SOCKET_IFNAME")
        .put("value", "ib0");
    assertThat(send(Yaml.workload("Job", pod), "create").refused())
        .contains("spec.template.spec.containers[0].env[NCCL_SOCKET_IFNAME]", "locked to \"eth0\"");
  }

  @Test
  void whatTheApiServerFilledInGivesWayAndALockedLabelStays() {
    kubectl("create", "priorityclass", namespace, "--value=77", "--preemption-policy=Never").ok();
    kubectl("create", "serviceaccount", "trainer").ok();
    applyPolicies(
        Yaml.policy(
            "PodDefaults",
            "d",
            """
        locked: [metadata.labels.cost-center, spec]
        podConfig:
          metadata: {labels: {cost-center: ml}}
          spec:
            priorityClassName: %s
            serviceAccountName: trainer
            dnsPolicy: Default
            hostNetwork: false
            enableServiceLinks: false
            volumes: [{name: settings, configMap: {name: settings, optional: true}}]
            tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 9}]
            containers:
            - name: "*"
              imagePullPolicy: Always
              env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
              resources: {requests: {cpu: 0.01}}
        """
                .formatted(namespace)));
    try {
      JsonNode spec = run(shellPod("echo $NODE")).get("spec");
      assertThat(
              Stream.of(
                      "/priority",
                      "/preemptionPolicy",
                      "/serviceAccount",
                      "/dnsPolicy",
                      "/enableServiceLinks",
                      "/containers/0/imagePullPolicy",
                      "/tolerations/0/tolerationSeconds")
                  .map(field -> spec.at(field).asString()))
          .containsExactly("77", "Never", "trainer", "Default", "false", "Always", "9");
      assertThat(logs("main")).isEqualTo(Json.text(spec, "nodeName") + "\n");
      for (String change : List.of("cost-center=mine", "cost-center-")) {
        assertThat(kubectl("label", "pod/p", change, "--overwrite").refused())
            .contains("metadata.labels.cost-center", "locked to \"ml\"");
      }
      kubectl("label", "pod/p", "a=b").ok();
    } finally {
      kubectl("delete", "priorityclass", namespace).ok();
    }
  }
}
