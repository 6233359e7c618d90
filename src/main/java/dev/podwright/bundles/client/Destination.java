package dev.podwright.bundles.client;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.Cluster;
import java.util.Optional;
import java.util.Set;

/**
 * Where a bundle goes: on a claim, through a repository to a claim, or to a repository alone.
 *
 * @param claim empty when nodes pull the code from the repository
 */
public record Destination(String claim, Optional<BundleRepository> repository) {
  /**
   * {@code named} is the claim that a manifest names, and {@code mounted} are those that it mounts.
   */
  public static Destination choose(
      Cluster cluster,
      PushSettings settings,
      String namespace,
      Optional<String> named,
      Set<String> mounted) {
    var choice =
        settings.noClaim()
            ? new ClaimChooser.Choice(Optional.empty(), "")
            : Optional.of(settings.claim())
                .filter(name -> !name.isEmpty())
                .or(() -> named)
                .map(name -> new ClaimChooser.Choice(Optional.of(name), ""))
                .orElseGet(() -> ClaimChooser.choose(cluster, namespace, mounted));
    if (choice.claim().isPresent()) {
      if (settings.registry().target().isEmpty() && !settings.registry().pullSecrets().isEmpty()) {
        throw new BadInputException(
            "--pull-secret is for fetching from a registry. Add --oci or --no-claim, or leave it out.");
      }
      return new Destination(choice.claim().get(), settings.registry().named());
    }
    Optional<BundleRepository> repository = settings.registry().namedOrDefault(cluster, namespace);
    if (repository.isEmpty()) {
      throw new BadInputException(
          settings.noClaim()
              ? "--oci is needed with --no-claim: namespace "
                  + Text.quote(namespace)
                  + " has no default repository. Give one that you can push to."
              : "--claim is needed: namespace "
                  + Text.quote(namespace)
                  + " "
                  + choice.whyNone()
                  + ". Or give --oci a repository that you can push to, which needs no claim.");
    }
    return new Destination("", repository);
  }
}
