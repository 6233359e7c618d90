package dev.podwright.review.store;

import dev.podwright.api.Api;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.policy.PolicyType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Compares the cluster's CRDs with this release's. An older CRD drops the fields that it lacks. */
public final class InstalledCrds {
  public static final String REMEDY =
      "Run this in the release's folder: kubectl apply --server-side --force-conflicts --field-manager=helm -f charts/podwright/crds";

  private static final Resource CRDS =
      new Resource(
          "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");

  private InstalledCrds() {}

  /** A sentence that names the CRDs which are older or missing, if there are any. It blocks. */
  public static Optional<String> whatIsOutdated(Cluster cluster, List<PolicyType<?>> types) {
    List<String> outdated =
        Stream.concat(
                types.stream().map(PolicyType::plural),
                Stream.of(Resource.SOURCE_BUNDLES.plural(), Resource.DENIAL_HISTORIES.plural()))
            .map(plural -> plural + "." + Api.GROUP)
            .filter(name -> revision(cluster, name) < Api.CRD_REVISION)
            .toList();
    return outdated.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The cluster's CRDs are older than this release ("
                + String.join(", ", outdated)
                + ").");
  }

  private static int revision(Cluster cluster, String name) {
    return Cluster.await(cluster.get(Cluster.path(CRDS, "", name)))
        .map(crd -> Meta.annotation(crd, Api.CRD_REVISION_ANNOTATION))
        .filter(text -> text.matches("[0-9]{1,9}"))
        .map(Integer::parseInt)
        .orElse(0);
  }
}
