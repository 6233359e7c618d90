package dev.podwright.bundle.client;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.Annotations;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Cluster;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Chooses the claim to stage on, when the user has named none. */
final class ClaimChooser {
  private static final String LABEL = Annotations.SOURCE_CLAIM;

  private ClaimChooser() {}

  /** Prefers the labelled claim, then one of those that the workload mounts, then the only one. */
  static String choose(Cluster cluster, String namespace, Set<String> mounted) {
    List<JsonNode> claims =
        Cluster.await(
            cluster.list(
                Cluster.path(Resource.CLAIMS, namespace), claim -> !Meta.isBeingDeleted(claim)));
    return Stream.<Predicate<JsonNode>>of(
            claim -> Meta.label(claim, LABEL).equals("true"),
            claim -> mounted.contains(Meta.name(claim)),
            claim -> true)
        .map(test -> claims.stream().filter(test).map(Meta::name).toList())
        .filter(names -> !names.isEmpty())
        .findFirst()
        .filter(names -> names.size() == 1)
        .orElseThrow(
            () ->
                new BadInputException(
                    "--claim is needed: namespace "
                        + Text.quote(namespace)
                        + " has "
                        + (claims.isEmpty()
                            ? "no PersistentVolumeClaim. Create one to hold bundles."
                            : "the claims "
                                + claims.stream().limit(20).map(Meta::name).collect(joining(", "))
                                + ". Name one, or label one "
                                + LABEL
                                + "=true.")))
        .get(0);
  }
}
