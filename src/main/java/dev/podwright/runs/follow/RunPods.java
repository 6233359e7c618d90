package dev.podwright.runs.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.workload.WorkloadKinds;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Finds the pods of one run, through however many controllers lie between. */
final class RunPods {
  private static final int MAX_DEPTH = 5;

  private final Cluster cluster;
  private final WorkloadKinds kinds;

  /** By UID, whether an owner is the run or a part of it. */
  private final Map<String, Boolean> belongs = new HashMap<>();

  RunPods(Cluster cluster, WorkloadKinds kinds) {
    this.cluster = cluster;
    this.kinds = kinds;
  }

  List<JsonNode> list(Run run) {
    if (run.kind().isPod()) {
      return List.of(run.object());
    }
    String namespace = Meta.namespace(run.object());
    belongs.put(Meta.uid(run.object()), true);
    String selector =
        Json.stringMap(run.object().at("/spec/selector/matchLabels")).entrySet().stream()
            .map(label -> label.getKey() + "=" + label.getValue())
            .collect(joining(","));
    List<JsonNode> pods = new ArrayList<>();
    cluster.forEach(
        Cluster.path(Resource.PODS, namespace)
            + "?labelSelector="
            + URLEncoder.encode(selector, UTF_8),
        pod -> {
          if (isPartOfRun(pod, namespace, MAX_DEPTH)) {
            pods.add(pod);
          }
        });
    return pods;
  }

  private boolean isPartOfRun(JsonNode object, String namespace, int depth) {
    Optional<Owner> owner = Owner.of(object).filter(found -> depth > 0);
    if (owner.isPresent() && !belongs.containsKey(owner.get().uid())) {
      belongs.put(
          owner.get().uid(),
          read(owner.get(), namespace)
              .filter(found -> isPartOfRun(found, namespace, depth - 1))
              .isPresent());
    }
    return owner.isPresent() && belongs.getOrDefault(owner.get().uid(), false);
  }

  private Optional<JsonNode> read(Owner owner, String namespace) {
    try {
      return kinds
          .find(Resource.groupOf(owner.apiVersion()), owner.kind())
          .flatMap(
              kind ->
                  Cluster.await(
                      cluster.get(Cluster.path(kind.resource(), namespace, owner.name()))))
          .filter(found -> Meta.uid(found).equals(owner.uid()));
    } catch (ApiException e) {
      if (ApiException.statusOf(e) != 403) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
