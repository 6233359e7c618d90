package dev.podwright.review;

import dev.podwright.engine.Pipeline;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.workload.WorkloadKinds;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Assembles every {@link Reviewer}, so that the webhook, the proxy, the controller and the commands
 * reach the same verdicts.
 */
public record ReviewerFactory(Pipeline pipeline, WorkloadKinds kinds) {
  /** A reviewer that asks registries, with the pods' own pull secrets if it can read them. */
  public Reviewer online(
      ClusterFacts cluster, RegistryClient registry, Optional<PullSecrets> pullSecrets) {
    return new Reviewer(pipeline, kinds, new Lookups(cluster, registry, pullSecrets));
  }

  /** The background scan's. It asks registries about the {@code wanted} images alone. */
  public Reviewer scanning(
      ClusterFacts cluster, RegistryClient registry, Predicate<ImageReference> wanted) {
    var images = new ScannedImages(new RegistryFacts(registry, Optional.empty()), wanted);
    return new Reviewer(pipeline, kinds, new Lookups(cluster, images));
  }

  /** A reviewer that asks no registry, and reports what depends on one as not checked. */
  public Reviewer offline(ClusterFacts cluster) {
    return offline(cluster, CannedImages.NONE);
  }

  /** A reviewer that asks {@code images} in place of a registry. */
  public Reviewer offline(ClusterFacts cluster, ImageFacts images) {
    return new Reviewer(pipeline, kinds, new Lookups(cluster, images));
  }
}
