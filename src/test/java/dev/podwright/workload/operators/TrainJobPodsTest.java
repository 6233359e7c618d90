package dev.podwright.workload.operators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Operators;
import dev.podwright.support.Yaml;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class TrainJobPodsTest {
  private static final String CHANGE =
      "{nodeSelector: {pool: a}, volumes: [{name: v}], containers: [{name: metrics, env: [{name: A}]}, {name: absent}]}";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "podSpecOverrides: [{<<: %s, targetJobs: [{name: node}]}]",
        "podTemplateOverrides: [{targetJobs: [{name: node}], spec: %s}]",
        "runtimePatches: [{trainingRuntimeSpec: {template: {spec: {replicatedJobs: [{name: node, template: {spec: {template: {spec: %s}}}}]}}}}]"
      })
  void anOverrideReachesOnlyItsJobAndAddsNoContainer(String override) {
    ObjectNode job = Operators.trainJob("{}");
    job.withObject("/spec").setAll(Yaml.object(override.formatted(CHANGE)));
    ObjectNode runtime = Operators.mpiRuntime("x");

    List<PodTemplate> pods = TrainJobPods.of(job, Optional.of(runtime)).pods();

    assertThat(pods)
        .filteredOn(pod -> pod.requiredNodeLabel("pool").equals(Optional.of("a")))
        .singleElement()
        .satisfies(
            pod -> {
              assertThat(KubeflowTrainer.replicatedJob(pod)).isEqualTo("node");
              assertThat(pod.containersByName()).containsOnlyKeys("node", "metrics");
              assertThat(pod.spec().at("/containers/1/env/0/name").stringValue()).isEqualTo("A");
              assertThat(pod.spec().at("/volumes/0/name").stringValue()).isEqualTo("v");
            });
    assertThat(runtime).isEqualTo(Operators.mpiRuntime("x"));
  }
}
