package dev.podwright.bundle.controller;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.kube.Cluster;
import dev.podwright.workload.WorkloadKinds;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** Finds the pods and workloads that use a bundle. */
final class BundleConsumers {
  private BundleConsumers() {}

  /** The bundle that a pod was admitted with. */
  static Optional<BundleRef> bundleOf(JsonNode pod) {
    return Optional.ofNullable(
        BundleRef.records(Meta.annotation(pod, Annotations.SOURCE_RECORDS))
            .get(Meta.annotation(pod, Annotations.SOURCE_BUNDLE).strip()));
  }

  /**
   * Whether any pod or workload of its namespace that has not ended names it. A suspended Job, a
   * CronJob and a Deployment's earlier ReplicaSets all count. A list that fails throws, and is
   * never "no".
   */
  static boolean exist(Cluster cluster, WorkloadKinds kinds, JsonNode bundle) {
    return kinds.all().stream()
        .anyMatch(
            kind ->
                !Cluster.await(
                        cluster.list(
                            Cluster.path(
                                kind.resource(), kind.isNamespaced() ? Meta.namespace(bundle) : ""),
                            workload -> !Meta.hasEnded(workload) && names(workload, bundle)))
                    .isEmpty());
  }

  /**
   * May say yes wrongly, which only keeps a bundle longer: it reads annotations at any depth, and
   * whichever claim they are for.
   */
  static boolean names(JsonNode workload, JsonNode bundle) {
    String digest = Json.text(bundle, "spec", "digest");
    return workload.findValues(Annotations.SOURCE_BUNDLE).stream()
            .map(value -> Json.text(value).strip())
            .anyMatch(Set.of(digest, Meta.name(bundle))::contains)
        || workload.findValues(Annotations.SOURCE_RECORDS).stream()
            .anyMatch(value -> Json.text(value).contains(digest));
  }
}
