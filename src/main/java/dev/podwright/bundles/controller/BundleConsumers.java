package dev.podwright.bundles.controller;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Finds the pods and workloads that use a bundle. One search of a namespace serves all its bundles.
 */
final class BundleConsumers {
  private static final Duration REUSED_FOR = Duration.ofSeconds(5);
  private static final Pattern DIGEST = Pattern.compile("sha256:[a-f0-9]{64}");

  /** Both sets hold bundles' names and digests. */
  private record Search(Instant started, Set<String> sought, Set<String> found) {}

  private final Cluster cluster;
  private final WorkloadKinds kinds;
  private final Cache<String, Search> byNamespace =
      Caffeine.newBuilder().expireAfterWrite(REUSED_FOR).build();

  BundleConsumers(Cluster cluster, WorkloadKinds kinds) {
    this.cluster = cluster;
    this.kinds = kinds;
  }

  /**
   * Whether any pod or workload of its namespace that has not ended names it. A suspended Job, a
   * CronJob and a Deployment's earlier ReplicaSets all count. A list that fails throws, and is
   * never "no".
   *
   * @param notBefore a search that started earlier is not reused
   * @param neighbours the namespace's other SourceBundles, which may ask next
   */
  boolean exist(JsonNode bundle, Instant notBefore, Supplier<List<JsonNode>> neighbours) {
    String namespace = Meta.namespace(bundle);
    Search search = byNamespace.getIfPresent(namespace);
    if (search == null
        || search.started().isBefore(notBefore)
        || !namesOf(bundle).allMatch(search.sought()::contains)) {
      search =
          search(
              namespace,
              Stream.concat(Stream.of(bundle), neighbours.get().stream())
                  .flatMap(BundleConsumers::namesOf)
                  .collect(Collectors.toSet()));
      byNamespace.put(namespace, search);
    }
    return namesOf(bundle).anyMatch(search.found()::contains);
  }

  private Search search(String namespace, Set<String> sought) {
    var search = new Search(Instant.now(), sought, new HashSet<>());
    for (WorkloadKind kind : kinds.all()) {
      cluster.forEach(
          kind.resource(),
          kind.isNamespaced() ? namespace : "",
          workload -> {
            if (!Meta.hasEnded(workload)) {
              namedBy(workload).filter(sought::contains).forEach(search.found()::add);
            }
          });
    }
    return search;
  }

  private static Stream<String> namesOf(JsonNode bundle) {
    return Stream.of(Meta.name(bundle), Json.text(bundle, "spec", "digest"));
  }

  /**
   * May give too many, which only keeps a bundle longer: it reads annotations at any depth, and
   * whichever claim they are for.
   */
  private static Stream<String> namedBy(JsonNode workload) {
    return Stream.concat(
        workload.findValues(Annotations.SOURCE_BUNDLE).stream()
            .map(value -> Json.text(value).strip()),
        workload.findValues(Annotations.SOURCE_RECORDS).stream()
            .flatMap(value -> DIGEST.matcher(Json.text(value)).results().map(MatchResult::group)));
  }
}
