package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.StagingTask;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.bundles.controller.StagingPlan.CreatePod;
import dev.podwright.bundles.controller.StagingPlan.Task;
import dev.podwright.image.ImageReference;
import dev.podwright.injection.HelperImage;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.LimitRange;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.OwnPod;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.workload.Container;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Builds the pod that works on a bundle's claim.
 *
 * @param neighbour a pod that has the claim mounted, when only one node can mount it. The staging
 *     pod goes to its node
 */
record StagingPodBuilder(
    StagingSettings settings,
    StoredBundle bundle,
    List<LimitRange> limitRanges,
    Optional<Neighbour> neighbour) {
  private static final Duration DEADLINE = Duration.ofHours(1);

  record Neighbour(String node, JsonNode tolerations) {}

  ObjectNode build(CreatePod wanted) {
    ObjectNode object =
        Owner.of(Resource.SOURCE_BUNDLES, bundle.ref()).own(Resource.PODS.newObject(wanted.name()));
    Meta.setLabel(object, BundleRef.LABEL, bundle.file().labelValue());
    OwnPod pod =
        OwnPod.restricted(object, StagingPod.COMPONENT, settings.helper().namesUser())
            .runningOnce(DEADLINE)
            .onLinux(Map.of())
            .tolerating(settings.toleratedTaints());
    neighbour.ifPresent(other -> pod.onNode(other.node()).tolerating(other.tolerations()));
    setUserAndGroup(Edits.objectAt(pod.spec(), "securityContext"), wanted.claimIsNew());
    pod.addVolume("claim", "persistentVolumeClaim").put("claimName", bundle.file().claimName());
    String task = Json.MAPPER.writeValueAsString(task(wanted.task()));
    OwnPod.OwnContainer container =
        pod.addContainer("stage", settings.helper().image(), HelperImage.STAGING_COMMAND)
            .reportingItsLog()
            .env(StagingTask.VARIABLE, Container.escapeVariables(task))
            .resource("cpu", "100m", "500m", limitRanges)
            .resource("memory", "128Mi", "256Mi", limitRanges)
            .mount("claim", Injected.CLAIM_PATH, /* readOnly= */ false);
    List<String> secrets = Json.strings(bundle.file().source().path("pullSecrets"));
    for (int i = 0; i < secrets.size(); i++) {
      String volume = "secret-" + i;
      pod.addVolume(volume, "secret").put("secretName", secrets.get(i)).put("optional", true);
      container.mount(volume, StagingTask.SECRETS_PATH + "/" + i, /* readOnly= */ true);
    }
    return pod.build();
  }

  /**
   * The platform's own registry credentials stay out of it: whoever can read the pod could take
   * them.
   */
  private StagingTask task(Task task) {
    String oci = Json.text(bundle.file().source(), "oci");
    String url = Json.text(bundle.file().source(), "url");
    RegistryRoute route =
        ImageReference.tryParse(oci)
            .map(ImageReference::registry)
            .or(() -> RegistryRoute.parseUrl(url).map(URI::getRawAuthority))
            .map(settings.routes())
            .orElse(RegistryRoute.DIRECT);
    return new StagingTask(
        task == Task.REMOVE,
        bundle.file().digest(),
        oci,
        url,
        route.endpoint().map(URI::toString).orElse(""),
        route.caPem(),
        settings.helper().maxBundleBytes(),
        settings.helper().maxBundleFiles());
  }

  private void setUserAndGroup(ObjectNode context, boolean claimIsNew) {
    boolean namesUser = settings.helper().namesUser();
    if (bundle.runAsUser() > 0) {
      context.put("runAsUser", bundle.runAsUser());
    }
    if (bundle.fsGroup() > 0) {
      context.put("fsGroup", bundle.fsGroup());
    } else if (claimIsNew && namesUser) {
      context.put("fsGroup", OwnPod.USER);
    }
    // Also for the fsGroup that a platform assigns.
    if (context.has("fsGroup") || !namesUser) {
      context.put("fsGroupChangePolicy", "OnRootMismatch");
    }
  }
}
