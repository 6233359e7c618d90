package dev.podwright.bundle.client;

import dev.podwright.api.BundleRef;
import dev.podwright.base.yaml.Document;
import dev.podwright.console.Terminal;
import dev.podwright.kube.Cluster;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Packs a folder, stages it, and creates the workloads that run it. */
public record WorkloadSubmitter(
    Terminal terminal, PushSettings settings, Vertx vertx, Cluster cluster) {
  public void submit(SubmittedManifests manifests, Path folder) {
    String named = manifests.namespace(settings.namespace());
    String namespace = named.isEmpty() ? cluster.namespace() : named;
    List<Document> workloads = manifests.workloads();
    List<Document> others = manifests.otherObjects();
    try (var push = new BundlePush(terminal, settings, vertx, cluster)) {
      BundleRef bundle = push.pack(folder, claim(manifests, namespace));
      for (Document workload : workloads) {
        manifests.annotate(workload, bundle);
        manifests.requireEntrypoints(workload, push::contains);
      }
      var creator = new ObjectCreator(terminal, cluster, namespace);
      // A refusal should come before the upload, which may be long.
      workloads.forEach(workload -> creator.requireAdmissible(workload, others.isEmpty()));
      // The claim to stage on may be among these.
      others.forEach(object -> creator.createIfAbsent(object, settings.dryRun()));
      push.stage(namespace, bundle);
      workloads.forEach(workload -> creator.create(workload, settings.dryRun()));
    }
  }

  private String claim(SubmittedManifests manifests, String namespace) {
    return Optional.of(settings.claim())
        .filter(name -> !name.isEmpty())
        .or(manifests::annotatedClaim)
        .orElseGet(() -> ClaimChooser.choose(cluster, namespace, manifests.mountedClaims()));
  }
}
