package dev.podwright.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.k8s.Meta;
import dev.podwright.review.VerdictRecorder;
import dev.podwright.workload.operators.KubeflowTrainer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends sample reviews to a private webhook before the replica is ready, so that the first real pod
 * does not wait for class loading and JIT compilation.
 */
final class WarmUp {
  private static final int PODS = 40;

  private WarmUp() {}

  static void run(Vertx vertx) throws InterruptedException {
    var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    var recorder =
        new VerdictRecorder(
            new PrintStream(OutputStream.nullOutputStream(), false, UTF_8),
            Optional.empty(),
            metrics);
    ObjectNode job = Bundled.example(Bundled.ADMITTED_EXAMPLE);
    ObjectNode pod =
        job.withObject("/spec/template").deepCopy().put("apiVersion", "v1").put("kind", "Pod");
    pod.withObject("/metadata")
        .put("generateName", "warm-up-")
        .putArray("managedFields")
        .addObject();
    Meta.setLabel(pod, KubeflowTrainer.JOB_SET_LABEL, "warm-up");
    try (var webhook =
        new LoopbackWebhook(vertx, Bundled.starterPolicies(), recorder::record, metrics)) {
      webhook.submit(job);
      webhook.submit(Bundled.example(Bundled.DENIED_EXAMPLE));
      for (int i = 0; i < PODS; i++) {
        webhook.submit(pod);
      }
    }
    recorder.close();
  }
}
