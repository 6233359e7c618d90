package dev.podwright.nodes.warmup;

import static dev.podwright.support.InMemoryApiServer.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.nodes.health.NodeHealthController;
import dev.podwright.nodes.health.NodeSettings;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.support.ControllerHarness;
import dev.podwright.support.Yaml;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmupStatusesTest {
  private static final Resource WARMUPS = CompiledNodeWarmup.TYPE.resource();
  private static final String STARTING = "example.com/starting";
  private static final String WRITE = "PATCH nodewarmups/w/status";

  private final ControllerHarness harness = new ControllerHarness();

  /** The health controller that it returns has not started. */
  private Controller startAlone() {
    List<Controller> health = new ArrayList<>();
    var settings = new NodeSettings(NodeHealthPolicy.TAINT, List.of(STARTING), false, "default");
    harness.start(
        (context, policies) -> {
          var nodes = new NodeHealthController(context, policies, settings, WorkloadKinds.STANDARD);
          health.add(nodes);
          return new WarmupStatuses(
              context, policies, List.of(STARTING), Optional.of(nodes), Optional.empty());
        });
    passASecond();
    return health.get(0);
  }

  private void startOverAHeldNode() {
    warmup("{startupTaint: " + STARTING + ", check: true}");
    harness.put(
        Resource.NODES,
        "{metadata: {name: gpu}, spec: {taints: [{key: " + STARTING + ", effect: NoSchedule}]}}");
    startAlone().start();
    passASecond();
    harness.takeRequests();
  }

  private void warmup(String spec) {
    harness.put(WARMUPS, Yaml.policy("NodeWarmup", "w", spec));
  }

  private void releaseTheNode() {
    harness.edit(Resource.NODES, "gpu", "spec: {taints: []}");
  }

  private void passASecond() {
    harness.advance(Duration.ofSeconds(1));
  }

  private NodeWarmupStatus status() {
    return Statuses.read(harness.get(WARMUPS, "w"), NodeWarmupStatus.class);
  }

  @Test
  void aNodeIsListedWhileItIsHeld() {
    startOverAHeldNode();
    assertThat(status().heldNodes())
        .containsExactly(
            new NodeWarmupStatus.HeldNode(
                "gpu",
                "2026-01-01T00:00:01Z",
                "a health check, which no NodeHealthPolicy gives it"));
    harness.advance(Duration.ofMinutes(10));
    assertThat(harness.takeRequests()).isEmpty();
    releaseTheNode();
    passASecond();
    assertThat(status().held()).isZero();
    assertThat(status().heldNodes()).isNull();
  }

  @Test
  void aNewLeaderKeepsTheListUntilItsHealthControllerHasStarted() {
    startOverAHeldNode();
    Controller health = startAlone();
    assertThat(harness.takeWrites()).isEmpty();
    harness.delete(Resource.NODES, "gpu");
    health.start();
    passASecond();
    assertThat(status().held()).isZero();
  }

  @Test
  void aFailedWriteIsTriedAgainThoughNoWatchReportsAnything() {
    startOverAHeldNode();
    harness.server.answer(WRITE, request -> failure(500, "InternalError", "down"));
    releaseTheNode();
    harness.server.letWatchesLag(true);
    passASecond();
    assertThat(status().held()).isEqualTo(1);
    harness.server.answer(WRITE, null);
    passASecond();
    assertThat(status().held()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "startupTaint: example.com/starting|InForce",
        "startupTaint: example.com/other|TaintNotAllowed",
        "waitingJobs: {}|WaitingJobsOff",
        "check: true|Unusable"
      })
  void readySaysWhatIsNotInForce(String spec, String reason) {
    warmup(spec);
    startAlone();
    assertThat(status().conditions())
        .extracting(PolicyStatus.Condition::reason)
        .containsExactly(reason);
  }
}
