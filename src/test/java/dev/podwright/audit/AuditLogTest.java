package dev.podwright.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AuditLogTest {
  private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();

  @Test
  void aVerdictIsOneJsonLine() {
    var bytes = new ByteArrayOutputStream();
    try (var log = new AuditLog(new PrintStream(bytes, true, UTF_8), metrics)) {
      log.add(EventQueueTest.denial("research", "p", "x\n{\"forged\":1}", false));
    }
    assertThat(bytes.toString(UTF_8).lines().map(Json.MAPPER::readTree))
        .containsExactly(
            Yaml.object(
                """
        {schema: podwright.dev/audit/v1, time: "1970-01-01T00:00:00Z", decision: denied, stage: validate, operation: CREATE, user: alice, apiVersion: v1, kind: Pod,
         namespace: research, name: p, dryRun: false, request: u-1, findings: [
          {level: deny, policy: ImagePolicy/mcr, field: "spec.containers[0].image", value: "x\\n{\\"forged\\":1}",
           message: 'ImagePolicy/mcr: spec.containers[0].image: "x\\n{\\"forged\\":1}" is not allowed. Use another.'}]}
        """));
  }

  @Test
  void linesThatCannotBeWrittenAreCounted() throws IOException {
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    try (var log = new AuditLog(new PrintStream(closed, true, UTF_8), metrics)) {
      IntStream.range(0, 20).forEach(i -> log.add(EventQueueTest.denial("a", "p", "x", false)));
    }
    assertThat(metrics.counter("podwright.audit.lines.dropped").count()).isEqualTo(20);
  }

  @Test
  void aFullPipeBlocksNoCaller() {
    var unblock = new CompletableFuture<Void>();
    var stuck =
        new OutputStream() {
          @Override
          public void write(int value) {
            unblock.join();
          }
        };
    try (var log = new AuditLog(new PrintStream(stuck, true, UTF_8), metrics)) {
      IntStream.range(0, 200)
          .forEach(i -> log.add(EventQueueTest.denial("a", "p", "x".repeat(1000), false)));
      assertThat(metrics.counter("podwright.audit.lines.dropped").count()).isBetween(1.0, 199.0);
      unblock.complete(null);
    }
  }
}
