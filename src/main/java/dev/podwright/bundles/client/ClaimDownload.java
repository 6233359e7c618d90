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
import dev.podwright.k8s.ContainerStatus;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.OwnPod;
import dev.podwright.k8s.PodStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.DryRun;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.k8s.client.PortForward;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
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
  private static final Duration DEADLINE = Duration.ofHours(1);

  public void writeTo(OutputStream out) throws IOException {
    terminal.say("Starting a pod to read claim " + bundle.claimName() + ".");
    var objects = new ObjectClient(cluster);
    ObjectRef pod = ObjectRef.of(objects.create(Resource.PODS, namespace, pod(helperImage())));
    var delete = new Thread(() -> objects.delete(Resource.PODS, pod));
    Runtime.getRuntime().addShutdownHook(delete);
    try {
      receive(pod.name(), out);
    } finally {
      Runtime.getRuntime().removeShutdownHook(delete);
      objects.delete(Resource.PODS, pod);
    }
  }

  private void receive(String name, OutputStream out) throws IOException {
    Instant deadline = Instant.now().plus(LONGEST_START);
    while (true) {
      JsonNode pod =
          new ObjectClient(cluster)
              .get(Resource.PODS, namespace, name)
              .filter(found -> !Meta.isBeingDeleted(found))
              .orElseThrow(() -> new IOException("its pod was deleted"));
      PodStatus status = PodStatus.of(pod);
      if (status.hasEnded()) {
        throw new IOException("its pod " + Text.printable(status.howItEnded()));
      }
      if (status.onlyContainer().filter(ContainerStatus::isRunning).isPresent()
          && tryToReceive(name, out)) {
        return;
      }
      if (Instant.now().isAfter(deadline)) {
        String why =
            status
                .whyItWaits()
                .map(cause -> " (" + Text.printable(cause.message()) + ")")
                .orElse("");
        throw new IOException(
            "its pod has not answered in " + LONGEST_START.toMinutes() + " minutes" + why);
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
    ObjectNode job = Resource.JOBS.newObject();
    job.putObject("metadata").put("generateName", "podwright-pull-");
    Meta.setAnnotation(job, Annotations.SOURCE_BUNDLE, bundle.digest());
    Meta.setAnnotation(job, Annotations.SOURCE_CLAIM, bundle.claimName());
    job.putObject("spec").putObject("template").set("spec", pod("auto").get("spec"));
    JsonNode admitted =
        DryRun.create(cluster, Cluster.path(Resource.JOBS, namespace), job, warning -> {});
    String image =
        Json.text(
            Edits.named(admitted.at("/spec/template/spec/initContainers"), Injected.CONTAINER),
            "image");
    if (image.isEmpty()) {
      throw new FailureException(
          "Podwright's webhook does not review namespace "
              + Text.quote(namespace)
              + ", so its helper image is not known. Check that Podwright is installed.");
    }
    return image;
  }

  private ObjectNode pod(String image) {
    ObjectNode pod = Resource.PODS.newObject();
    pod.putObject("metadata").put("generateName", "podwright-pull-");
    OwnPod own =
        OwnPod.restricted(pod, "bundle-pull", /* namesUser= */ false)
            .runningOnce(DEADLINE)
            .onLinux(Map.of());
    ObjectNode spec = own.spec().put("terminationGracePeriodSeconds", 0);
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
    own.addVolume("claim", "persistentVolumeClaim")
        .put("claimName", bundle.claimName())
        .put("readOnly", true);
    own.addContainer("pull", image, HelperImage.command("Download", "/claim", bundle.digest()))
        .reportingItsLog()
        .mount("claim", "/claim", /* readOnly= */ true)
        .resource("cpu", "250m", "250m", List.of())
        .resource("memory", "128Mi", "128Mi", List.of());
    return own.build();
  }
}
