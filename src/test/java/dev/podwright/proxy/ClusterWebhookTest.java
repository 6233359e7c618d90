package dev.podwright.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.podwright.audit.Verdict;
import dev.podwright.engine.Finding;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** A proxy before a cluster that has the webhook too, with policies of its own. */
class ClusterWebhookTest extends OnFakeCluster {
  private static final String KEPT = "StartupHook/nccl-ib";
  private static final String PROTOBUF = ContentType.PROTOBUF.type;

  @BeforeEach
  void startProxy() throws IOException {
    policies =
        Optional.of(
            Yaml.policies(Yaml.hook("nccl", "script: ':'"), Yaml.hook("nccl-ib", "script: ':'")));
    start();
  }

  /** A protobuf field of fewer than 128 bytes. */
  private static String field(int number, String content) {
    return "" + (char) (number << 3 | 2) + (char) content.length() + content;
  }

  private static String inProtobuf(String kind) {
    String pod =
        field(
            1,
            field(12, field(1, "podwright.dev/mutated-by") + field(2, KEPT))
                + field(12, field(1, "z") + field(2, "StartupHook/nccl")));
    return "k8s\0"
        + field(1, field(2, kind))
        + field(2, kind.equals("Job") ? field(2, field(6, pod)) : pod);
  }

  @ParameterizedTest
  @CsvSource({
    "/api/v1/namespaces/ns/pods, Pod, json, 0",
    "/api/v1/namespaces/ns/pods, Pod, protobuf, 0",
    "/apis/batch/v1/namespaces/ns/jobs, Job, json, 0",
    "/apis/batch/v1/namespaces/ns/jobs, Job, protobuf, 0",
    "/apis/batch/v1/namespaces/ns/jobs, Job, table, 1",
    "/apis/apps/v1/namespaces/ns/deployments, Deployment, json, 1"
  })
  void aRemovedHookIsReportedThoughItsNameBeginsAnother(
      String path, String kind, String answeredAs, int dryRuns) throws IOException {
    server =
        (request, raw) -> {
          if (request.uri().equals(path) && answeredAs.equals("protobuf")) {
            raw.response().putHeader("Content-Type", PROTOBUF).end(inProtobuf(kind));
          } else if (request.uri().equals(path) && answeredAs.equals("table")) {
            raw.response().end("{\"kind\": \"Table\"}");
          } else {
            raw.response().end(request.body().replace("StartupHook/nccl," + KEPT, KEPT));
          }
        };
    ObjectNode pod = Yaml.pod(ALLOWED);
    ObjectNode workload = kind.equals("Pod") ? pod : Yaml.workload(kind, pod);
    assertThat(call("POST " + path, workload.toString()).head())
        .contains("StartupHook/nccl: the proxy applied this policy, but")
        .doesNotContain(KEPT);
    assertThat(seen).filteredOn(request -> request.uri().contains("dryRun")).hasSize(dryRuns);
  }

  private Answered createInProtobuf(String status) throws IOException {
    server =
        (request, raw) -> raw.response().setStatusCode(403).end(Yaml.object(status).toString());
    return call(
        "POST " + PODS, "k8s\0" + field(2, field(1, field(1, "p"))), "Content-Type: " + PROTOBUF);
  }

  @Test
  void theCausesOfADeniedDryRunAreRecorded() throws IOException {
    Answered answer =
        createInProtobuf(
            """
            message: the denial
            details:
              causes:
                - {reason: PodwrightViolation, field: ImagePolicy/a, message: 'image: is bad. Fix it.'}
                - {reason: PodwrightViolation, field: Podwright, message: 'name: is reserved.'}
            """);
    assertThat(answer.message()).isEqualTo("the denial");
    assertThat(verdicts)
        .extracting(Verdict::name, Verdict::decision)
        .containsExactly(tuple("p", "denied"));
    assertThat(verdicts.get(0).findings())
        .map(Finding::message)
        .containsExactly("ImagePolicy/a: image: is bad. Fix it.", "Podwright: name: is reserved.");
  }

  @Test
  void anyOtherRefusalIsOnlyPassedOn() throws IOException {
    Answered answer =
        createInProtobuf(
            "{message: 'ImagePolicy/a: is bad.', details: {causes: [{reason: NamespaceTerminating}]}}");
    assertThat(answer.status()).isEqualTo(403);
    assertThat(answer.message()).isEqualTo("ImagePolicy/a: is bad.");
    assertThat(verdicts).isEmpty();
  }
}
