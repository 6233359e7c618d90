package dev.podwright.runs.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.injection.Injected;
import dev.podwright.support.Yaml;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class PodProgressTest {
  @Test
  void itSaysWhyAPodWaitsAndWhichContainersFailed() {
    ObjectNode pod =
        Yaml.object(
            """
        spec: {schedulingGates: [{name: quota}]}
        status:
          reason: Evicted
          message: Low on memory.
          conditions:
          - {type: PodScheduled, status: "False", reason: Unschedulable, message: No GPUs.}
          initContainerStatuses:
          - {name: done, state: {terminated: {exitCode: 0}}}
          - name: crashing
            state: {waiting: {reason: CrashLoopBackOff}}
            lastState: {terminated: {exitCode: 137, reason: OOMKilled}}
          containerStatuses:
          - {name: starting, state: {waiting: {reason: PodInitializing}}}
          - {name: main, state: {waiting: {reason: ErrImagePull, message: not found}}}
        """);

    assertThat(PodProgress.notes(pod))
        .containsExactly(
            "is gated by quota",
            "is unschedulable: No GPUs.",
            "has failed (Evicted): Low on memory.",
            "has a container, crashing, that exited with 137 (OOMKilled).",
            "cannot start main (ErrImagePull): not found");
    assertThat(PodProgress.lacksItsCode(pod)).isFalse();

    pod.withObject("/status/initContainerStatuses/1").put("name", Injected.CONTAINER);
    assertThat(PodProgress.lacksItsCode(pod)).isTrue();
  }
}
