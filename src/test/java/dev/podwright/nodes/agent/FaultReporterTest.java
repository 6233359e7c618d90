package dev.podwright.nodes.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.SeenEvent;
import dev.podwright.k8s.client.EventWriter;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.support.RecordingApiServer;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FaultReporterTest {
  @Test
  void aFaultIsReportedOnceWithItsLineUnchanged() throws InterruptedException {
    var server = new RecordingApiServer();
    var reporter =
        new FaultReporter(
            new EventWriter(server.cluster(), EventWriter.Format.CORE_V1_FROM_NODE, "node-agent"),
            "gpu-1");
    var policies =
        Yaml.policies(Yaml.policy("NodeHealthPolicy", "h", "maxTaintedNodes: 1"))
            .ofType(CompiledNodeHealthPolicy.class);
    String fault = "NVRM: Xid (0000:01:00): 79,\tgone";
    for (String line : List.of("usb 1-1: new device", fault, fault)) {
      reporter.examine(line, policies, Instant.EPOCH);
      reporter.reportDue(Instant.EPOCH);
    }
    assertThat(server.requests).hasSize(1);
    JsonNode event = server.requests.get(0).body();
    assertThat(Json.text(event, "message")).isEqualTo(fault);
    assertThat(Json.text(event, "reason")).isEqualTo(NodeHealthPolicy.KERNEL_FAULT);
    assertThat(SeenEvent.of(event).subject().name()).isEqualTo("gpu-1");
  }
}
