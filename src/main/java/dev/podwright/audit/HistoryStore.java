package dev.podwright.audit;

import dev.podwright.api.DenialHistory;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import java.time.Instant;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes DenialHistories. Each call blocks, and may throw an {@link ApiException}. */
record HistoryStore(Cluster cluster) {
  /** Adds to a namespace's history. Returns how many earlier denials had to make room. */
  long append(String namespace, Denials more, Instant now) {
    String path = Cluster.path(Resource.DENIAL_HISTORIES, namespace, DenialHistory.NAME);
    Optional<JsonNode> stored = Cluster.await(cluster.get(path));
    Denials all = stored.map(Denials::read).orElseGet(Denials::new);
    all.addAll(more);
    long droppedBefore = all.dropped();
    all.trim(now);
    ObjectNode history =
        Resource.DENIAL_HISTORIES.newObject().set("spec", Json.MAPPER.valueToTree(all.toSpec()));
    ObjectNode metadata = history.putObject("metadata").put("name", DenialHistory.NAME);
    if (stored.isEmpty()) {
      Cluster.await(cluster.create(Cluster.path(Resource.DENIAL_HISTORIES, namespace), history));
    } else {
      // Another replica may be adding to it too.
      metadata.put("resourceVersion", Json.text(stored.get(), "metadata", "resourceVersion"));
      Cluster.await(cluster.patch(path, history));
    }
    return Math.max(0, all.dropped() - droppedBefore);
  }
}
