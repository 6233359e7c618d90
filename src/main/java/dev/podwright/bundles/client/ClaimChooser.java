package dev.podwright.bundles.client;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.Annotations;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Chooses the claim to stage on, when the user has named none. */
final class ClaimChooser {
  private static final String LABEL = Annotations.SOURCE_CLAIM;

  private ClaimChooser() {}

  /** The claim, or else a clause that says why there is none. */
  record Choice(Optional<String> claim, String whyNone) {}

  /** Prefers the labelled claim, then one of those that the workload mounts, then the only one. */
  static Choice choose(Cluster cluster, String namespace, Set<String> mounted) {
    Optional<List<JsonNode>> listed =
        ApiException.unlessForbidden(
            () ->
                Cluster.await(
                    cluster.list(
                        Cluster.path(Resource.CLAIMS, namespace),
                        claim -> !Meta.isBeingDeleted(claim))));
    if (listed.isEmpty()) {
      return new Choice(
          Optional.empty(), "has claims that you may not list, if any. Name one with --claim");
    }
    List<JsonNode> claims = listed.get();
    return new Choice(
        Stream.<Predicate<JsonNode>>of(
                claim -> Meta.label(claim, LABEL).equals("true"),
                claim -> mounted.contains(Meta.name(claim)),
                claim -> true)
            .map(test -> claims.stream().filter(test).map(Meta::name).toList())
            .filter(names -> !names.isEmpty())
            .findFirst()
            .filter(names -> names.size() == 1)
            .map(names -> names.get(0)),
        claims.isEmpty()
            ? "has no PersistentVolumeClaim. Create one to hold bundles"
            : "has the claims "
                + claims.stream().limit(20).map(Meta::name).collect(joining(", "))
                + ". Name one, or label one "
                + LABEL
                + "=true");
  }
}
