package dev.podwright.k8s.client;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/**
 * The Events that have a label, from the core API, which the built-in role {@code view} may read.
 *
 * @param namespace empty for all
 */
public record EventFeed(Cluster cluster, String namespace, String label) {
  public List<JsonNode> list() {
    return new ObjectClient(cluster).list(scope(), event -> event);
  }

  /** Gives those there are, oldest first, then each new one and each repeat. It does not return. */
  public int follow(Consumer<JsonNode> each) {
    // A watch would try for ever, in silence, where the user has no right to read them.
    Map<String, String> versions = new HashMap<>();
    Consumer<JsonNode> once =
        event -> {
          String version = Meta.resourceVersion(event);
          if (!version.equals(versions.put(Meta.uid(event), version))) {
            each.accept(event);
          }
        };
    list().stream()
        .sorted(Comparator.comparing(event -> Json.text(event, "eventTime")))
        .forEach(once);
    new ClusterWatches(cluster)
        .connect()
        .of(scope(), event -> event)
        .onUpdate(
            (before, after) ->
                after.ifPresentOrElse(once, () -> versions.remove(Meta.uid(before.orElseThrow()))))
        .start();
    return new CompletableFuture<Integer>().join();
  }

  private Scope scope() {
    return Scope.all(Resource.CORE_EVENTS).in(namespace).labelled(label);
  }
}
