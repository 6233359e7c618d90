package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.api.StagingTask;
import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.injection.HelperImage;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.reconcile.LimitRangeFit;
import dev.podwright.k8s.reconcile.ManagedObjects;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.workload.Container;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The pod that works on a claim. It meets the restricted Pod Security level, and has no token.
 *
 * @param neighbour a pod that has the claim mounted, when only one node can mount it. The staging
 *     pod goes to its node
 */
record StagingPod(
    StagingSettings settings,
    JsonNode bundle,
    List<JsonNode> limitRanges,
    Optional<JsonNode> neighbour) {

  private static final int DEADLINE_SECONDS = 3600;

  ObjectNode build(String name, boolean remove, boolean claimIsNew) {
    BundleRef ref = BundleRef.of(bundle.path("spec"));
    ObjectNode pod = ManagedObjects.object(Resource.PODS, name, Resource.SOURCE_BUNDLES, bundle);
    ManagedObjects.markPod(pod, ManagedObjects.STAGING);
    Meta.setLabel(pod, BundleRef.LABEL, ref.labelValue());
    ObjectNode spec =
        pod.putObject("spec")
            .put("restartPolicy", "Never")
            .put("automountServiceAccountToken", false)
            .put("enableServiceLinks", false)
            .put("activeDeadlineSeconds", DEADLINE_SECONDS)
            .put("terminationGracePeriodSeconds", 1);
    spec.set("securityContext", securityContext(claimIsNew));
    place(spec);
    ObjectNode container =
        spec.putArray("containers")
            .addObject()
            .put("name", "stage")
            .put("image", settings.helper().image())
            .put("imagePullPolicy", "IfNotPresent")
            .put("terminationMessagePolicy", "FallbackToLogsOnError");
    container.set("command", Json.array(HelperImage.STAGING_COMMAND));
    container
        .putArray("env")
        .addObject()
        .put("name", StagingTask.VARIABLE)
        .put("value", Container.escapeVariables(Json.MAPPER.writeValueAsString(task(ref, remove))));
    container.set("securityContext", HelperImage.securityContext());
    LimitRangeFit.set(container, "cpu", "100m", "500m", limitRanges);
    LimitRangeFit.set(container, "memory", "128Mi", "256Mi", limitRanges);
    ArrayNode volumes = spec.putArray("volumes");
    ArrayNode mounts = container.putArray("volumeMounts");
    volumes
        .addObject()
        .put("name", "claim")
        .putObject("persistentVolumeClaim")
        .put("claimName", ref.claimName());
    mounts.addObject().put("name", "claim").put("mountPath", Injected.CLAIM_PATH);
    List<String> secrets = Json.strings(ref.source().path("pullSecrets"));
    for (int i = 0; i < secrets.size(); i++) {
      volumes
          .addObject()
          .put("name", "secret-" + i)
          .putObject("secret")
          .put("secretName", secrets.get(i))
          .put("optional", true);
      mounts
          .addObject()
          .put("name", "secret-" + i)
          .put("mountPath", StagingTask.SECRETS_PATH + "/" + i)
          .put("readOnly", true);
    }
    return pod;
  }

  /**
   * The platform's own registry credentials stay out of it: whoever can read the pod could take
   * them.
   */
  private StagingTask task(BundleRef ref, boolean remove) {
    String oci = Json.text(ref.source(), "oci");
    String url = Json.text(ref.source(), "url");
    RegistryRoute route =
        ImageReference.tryParse(oci)
            .map(ImageReference::registry)
            .or(() -> RegistryRoute.parseUrl(url).map(URI::getRawAuthority))
            .map(settings.routes())
            .orElse(RegistryRoute.DIRECT);
    return new StagingTask(
        remove,
        ref.digest(),
        oci,
        url,
        route.endpoint().map(URI::toString).orElse(""),
        route.caPem(),
        settings.helper().maxBundleBytes(),
        settings.helper().maxBundleFiles());
  }

  private ObjectNode securityContext(boolean claimIsNew) {
    ObjectNode context = settings.helper().podSecurityContext();
    JsonNode asked = bundle.path("spec");
    if (asked.path("runAsUser").isIntegralNumber()) {
      context.set("runAsUser", asked.get("runAsUser"));
    }
    int group =
        asked
            .path("fsGroup")
            .intValue(claimIsNew && settings.helper().namesUser() ? HelperImage.USER : 0);
    if (group > 0) {
      context.put("fsGroup", group);
    }
    // Also for the fsGroup that a platform assigns.
    if (group > 0 || !settings.helper().namesUser()) {
      context.put("fsGroupChangePolicy", "OnRootMismatch");
    }
    return context;
  }

  private void place(ObjectNode spec) {
    spec.putObject("nodeSelector").put("kubernetes.io/os", "linux");
    ArrayNode tolerations = spec.putArray("tolerations");
    settings
        .toleratedTaints()
        .forEach(key -> tolerations.addObject().put("key", key).put("operator", "Exists"));
    neighbour.ifPresent(
        other -> {
          other.path("spec").path("tolerations").forEach(tolerations::add);
          ManagedObjects.sendTo(spec, Json.text(other, "spec", "nodeName"));
        });
  }
}
