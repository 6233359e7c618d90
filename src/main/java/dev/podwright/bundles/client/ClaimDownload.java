package dev.podwright.bundles.client;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.bundles.archive.UploadProtocol;
import dev.podwright.console.Terminal;
import dev.podwright.injection.HelperImage;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.DryRun;
import dev.podwright.k8s.client.PortForward;
import dev.podwright.k8s.reconcile.PodStatuses;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads a bundle from its claim, through a short-lived pod of the user's own and a forwarded port.
 */
public record ClaimDownload(
    Terminal terminal, Cluster cluster, String namespace, BundleRef bundle) {
  private static final Duration LONGEST_START = Duration.ofMinutes(5);
  private static final Duration LONGEST_STALL = Duration.ofMinutes(1);
  private static final Duration POLL = Duration.ofMillis(250);

  /** Ends the pod, should the command be killed before it can delete it. */
  private static final int DEADLINE_SECONDS = 3600;

  private static final Resource JOBS = new Resource("batch/v1", "Job", "jobs");

  public void writeTo(OutputStream out) throws IOException {
    terminal.err().println("Starting a pod to read claim " + bundle.claimName() + ".");
    JsonNode pod =
        Cluster.await(cluster.create(Cluster.path(Resource.PODS, namespace), pod(helperImage())));
    var delete = new Thread(() -> Cluster.await(cluster.delete(Resource.PODS, pod, "uid")));
    Runtime.getRuntime().addShutdownHook(delete);
    try {
      receive(Meta.name(pod), out);
    } finally {
      Runtime.getRuntime().removeShutdownHook(delete);
      Cluster.await(cluster.delete(Resource.PODS, pod, "uid"));
    }
  }

  private void receive(String name, OutputStream out) throws IOException {
    Instant deadline = Instant.now().plus(LONGEST_START);
    while (true) {
      Optional<JsonNode> pod =
          Cluster.await(cluster.get(Cluster.path(Resource.PODS, namespace, name)));
      if (pod.filter(found -> !PodStatuses.hasEnded(found)).isEmpty()) {
        throw new IOException("its pod " + Text.printable(PodStatuses.howItEnded(pod)));
      }
      if (PodStatuses.state(pod.get()).has("running") && tryToReceive(name, out)) {
        return;
      }
      if (Instant.now().isAfter(deadline)) {
        throw new IOException(
            "its pod has not answered in "
                + LONGEST_START.toMinutes()
                + " minutes"
                + PodStatuses.whyItWaits(pod.get())
                    .map(cause -> " (" + Text.printable(cause.message()) + ")")
                    .orElse(""));
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /** False when the pod is not listening yet. */
  private boolean tryToReceive(String pod, OutputStream out) throws IOException {
    try (var connection =
        new PortForward(cluster, namespace, pod, UploadProtocol.PORT, LONGEST_STALL)) {
      return UploadProtocol.receiveIfAnswered(connection.input(), connection.output(), out);
    }
  }

  /**
   * A researcher may not read Podwright's installation. But the webhook gives the helper image to
   * any Job with a bundle, and admits one whose own image is a placeholder.
   */
  private String helperImage() {
    ObjectNode job = JOBS.newObject();
    job.putObject("metadata").put("generateName", "podwright-pull-");
    Meta.setAnnotation(job, Annotations.SOURCE_BUNDLE, bundle.digest());
    Meta.setAnnotation(job, Annotations.SOURCE_CLAIM, bundle.claimName());
    job.putObject("spec").putObject("template").set("spec", pod("auto").get("spec"));
    JsonNode admitted = DryRun.create(cluster, Cluster.path(JOBS, namespace), job, warning -> {});
    String image =
        Json.text(
            Edits.named(admitted.at("/spec/template/spec/initContainers"), Injected.CONTAINER),
            "image");
    if (image.isEmpty()) {
      throw new FailureException(
          "Podwright's webhook does not review namespace "
              + Text.quote(namespace)
              + ", so its helper image is not known. Check that Podwright is installed.",
          null);
    }
    return image;
  }

  private ObjectNode pod(String image) {
    ObjectNode pod = Resource.PODS.newObject();
    pod.putObject("metadata").put("generateName", "podwright-pull-");
    ObjectNode spec =
        pod.putObject("spec")
            .put("restartPolicy", "Never")
            .put("automountServiceAccountToken", false)
            .put("activeDeadlineSeconds", DEADLINE_SECONDS)
            .put("terminationGracePeriodSeconds", 0);
    spec.withObject("/securityContext/seccompProfile").put("type", "RuntimeDefault");
    spec.putObject("nodeSelector").put("kubernetes.io/os", "linux");
    // A claim that only one node can mount may be in use there.
    ObjectNode beside =
        spec.withArray("/affinity/podAffinity/preferredDuringSchedulingIgnoredDuringExecution")
            .addObject()
            .put("weight", 100)
            .putObject("podAffinityTerm")
            .put("topologyKey", "kubernetes.io/hostname");
    beside
        .withArray("/labelSelector/matchExpressions")
        .addObject()
        .put("key", BundleRef.LABEL)
        .put("operator", "Exists");
    spec.putArray("volumes")
        .addObject()
        .put("name", "claim")
        .putObject("persistentVolumeClaim")
        .put("claimName", bundle.claimName())
        .put("readOnly", true);
    ObjectNode container =
        spec.putArray("containers")
            .addObject()
            .put("name", "pull")
            .put("image", image)
            .put("terminationMessagePolicy", "FallbackToLogsOnError");
    container.set(
        "command", Json.array(HelperImage.command("Download", "/claim", bundle.digest())));
    container.set("securityContext", HelperImage.securityContext());
    container
        .putArray("volumeMounts")
        .addObject()
        .put("name", "claim")
        .put("mountPath", "/claim")
        .put("readOnly", true);
    for (String bound : List.of("requests", "limits")) {
      container.withObject("/resources/" + bound).put("cpu", "250m").put("memory", "128Mi");
    }
    return pod;
  }
}
