package dev.podwright.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class AuditEntryTest {
  private static final Instant TIME = Instant.parse("2026-01-01T00:00:00Z");

  @Test
  void aLogLineIsShownWithoutThePolicyBeforeEachMessage() {
    JsonNode line =
        Json.objectOrEmpty(
            """
            {"schema": "podwright.dev/audit/v1", "time": "2026-01-01T00:00:00Z", "decision": "denied",
             "user": "alice", "kind": "Pod", "namespace": "a", "name": "train-",
             "owner": {"kind": "Job", "name": "train"}, "findings": [
              {"policy": "ImagePolicy/p", "message": "ImagePolicy/p: image: is bad."},
              {"policy": "Podwright", "message": "Podwright: name: is reserved."},
              {"policy": "Podwright", "message": "It has no prefix."}]}
            """);
    assertThat(AuditEntry.ofLogLine(line))
        .contains(
            new AuditEntry(
                TIME,
                TIME,
                1,
                "denied",
                "a",
                "Job",
                "train",
                "alice",
                List.of("ImagePolicy/p", "Podwright"),
                Map.of(),
                "image: is bad. name: is reserved. It has no prefix.",
                false));
  }

  @ParameterizedTest
  @CsvSource({"12, It is bad.", "999, ''", "-1, Was denied. It is bad."})
  void anEventIsShownFromWhereItsAnnotationSaysTheDetailsStart(int offset, String shown) {
    ObjectNode event =
        Json.object().put("eventTime", TIME.toString()).put("message", "Was denied. It is bad.");
    Meta.setAnnotation(event, "podwright.dev/verdict", "{\"detailsAt\": " + offset + "}");
    assertThat(AuditEntry.ofEvent(event)).map(AuditEntry::message).contains(shown);
  }
}
