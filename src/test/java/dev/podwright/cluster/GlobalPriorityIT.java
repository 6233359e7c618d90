package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import tools.jackson.databind.node.ObjectNode;

/** A global default class is given to every new pod of the cluster. */
@Isolated
@OnControlPlane
class GlobalPriorityIT extends InNamespace {
  @Test
  void theGlobalDefaultGivesWayToALockAndASubmittersOwnClassBreaksIt() {

    List<String> classes = List.of("global", "own", "platform");
    try {
      for (String name : classes) {
        kubectl(
                "create",
                "priorityclass",
                policyName(name),
                "--value=" + classes.indexOf(name),
                "--global-default=" + name.equals("global"))
            .ok();
        ObjectNode job =
            Yaml.workload(
                "Job",
                pod(
                    "priorityClassName: "
                        + policyName(name)
                        + "\ncontainers: [{name: main, image: x}]"));
        job.withObject("/metadata").put("name", name);
        job.withObject("/spec").put("suspend", true);
        send(job, "create").ok();
      }
      assertThat(Json.text(dryRun(Yaml.podOf("x")), "spec", "priorityClassName"))
          .isEqualTo(policyName("global"));

      applyPolicies(
          Yaml.policy(
              "PodDefaults",
              "d",
              "locked: [spec]\npodConfig: {spec: {priorityClassName: "
                  + policyName("platform")
                  + "}}"));

      assertThat(dryRun(Yaml.podOf("x")).at("/spec/priority").intValue()).isEqualTo(2);
      assertThat(
              send(
                      pod(
                          "priorityClassName: "
                              + policyName("own")
                              + "\ncontainers: [{name: main, image: x}]"),
                      "create")
                  .refused())
          .contains("spec.priorityClassName", "locked to");
      TestCluster.eventually(
          () ->
              assertThat(get("poddefaults/" + policyName("d")).at("/status/violations").intValue(0))
                  .isOne());
    } finally {
      classes.forEach(
          name -> kubectl("delete", "priorityclass", policyName(name), "--ignore-not-found").ok());
    }
  }
}
