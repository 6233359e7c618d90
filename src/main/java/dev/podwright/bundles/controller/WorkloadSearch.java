package dev.podwright.bundles.controller;

import com.github.benmanes.caffeine.cache.Cache;
import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import dev.podwright.workload.operators.WorkloadStatus;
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
final class WorkloadSearch {
  private static final Duration REUSED_FOR = Duration.ofSeconds(5);
  private static final Pattern DIGEST = Pattern.compile("sha256:[a-f0-9]{64}");

  /** Both sets hold bundles' names and digests. */
  private record Search(Instant started, Set<String> sought, Set<String> found) {}

  private final ControllerContext context;
  private final WorkloadKinds kinds;
  private final Cache<String, Search> byNamespace;

  WorkloadSearch(ControllerContext context, WorkloadKinds kinds) {
    this.context = context;
    this.kinds = kinds;
    this.byNamespace = context.scheduler().expiringAfter(REUSED_FOR);
  }

  /**
   * Whether any pod or workload of its namespace that has not ended names it. A suspended Job, a
   * CronJob and a Deployment's earlier ReplicaSets all count. A list that fails throws, and is
   * never "no".
   *
   * @param others the names and digests of the namespace's SourceBundles, which may ask next
   */
  boolean anyNames(StoredBundle bundle, Supplier<Stream<String>> others) {
    List<String> names = List.of(bundle.ref().name(), bundle.file().digest());
    // The search that allows a removal must start after the grace period, which ends at this time.
    Instant notBefore = Statuses.time(bundle.status().nextAttemptAt()).orElse(Instant.EPOCH);
    Search search = byNamespace.getIfPresent(bundle.namespace());
    if (search == null
        || search.started().isBefore(notBefore)
        || !search.sought().containsAll(names)) {
      Set<String> sought = Stream.concat(names.stream(), others.get()).collect(Collectors.toSet());
      search = search(bundle.namespace(), sought);
      byNamespace.put(bundle.namespace(), search);
    }
    return names.stream().anyMatch(search.found()::contains);
  }

  private Search search(String namespace, Set<String> sought) {
    var search = new Search(context.now(), sought, new HashSet<>());
    Cluster cluster = context.api().cluster();
    for (WorkloadKind kind : kinds.all()) {
      cluster.forEach(
          kind.resource(),
          kind.isNamespaced() ? namespace : "",
          workload -> {
            if (!new WorkloadStatus(workload).hasEnded()) {
              namedBy(workload).filter(sought::contains).forEach(search.found()::add);
            }
          });
    }
    return search;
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
