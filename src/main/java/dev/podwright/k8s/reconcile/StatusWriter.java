package dev.podwright.k8s.reconcile;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.patch.MergePatch;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes the status of Podwright's own kinds, and only when it has changed. */
public record StatusWriter(Cluster cluster) {
  /**
   * Replaces the status of that object, and of none that has since taken its name. Returns whether
   * it wrote.
   *
   * @param stored the status that the object is known to have
   */
  public <S extends Record> boolean write(Resource resource, ObjectRef object, S stored, S wanted) {
    if (wanted.equals(stored)) {
      return false;
    }
    // A merge patch cannot ask for a UID: the API server drops the metadata of a write to a status.
    ArrayNode patch = Json.MAPPER.createArrayNode();
    patch.addObject().put("op", "test").put("path", "/metadata/uid").put("value", object.uid());
    patch.addObject().put("op", "add").put("path", "/status").set("value", Statuses.json(wanted));
    Cluster.await(send(resource, object, patch));
    return true;
  }

  /** Reads the object, so that a stale watch causes no write. One that is gone is fine. */
  public <S extends Record> void update(
      Resource resource, ObjectRef object, Class<S> type, UnaryOperator<S> change) {
    new ObjectClient(cluster)
        .get(resource, object.namespace(), object.name())
        .filter(found -> Meta.uid(found).equals(object.uid()))
        .map(found -> Statuses.read(found, type))
        .ifPresent(stored -> write(resource, object, stored, change.apply(stored)));
  }

  /** Sets the record's fields, which no one else writes, and leaves the rest of the status. */
  public void writeFields(Resource resource, ObjectRef object, Record fields) {
    Cluster.await(send(resource, object, Json.object().set("status", Statuses.json(fields))));
  }

  /**
   * For fields that several processes write. It does not wait, and fails with a conflict if the
   * object has changed since it was read.
   */
  public CompletableFuture<Boolean> writeIfUnchanged(
      Resource resource, JsonNode object, Record wanted) {
    Record stored = Statuses.read(object, wanted.getClass());
    if (wanted.equals(stored)) {
      return completedFuture(false);
    }
    ObjectNode patch = Meta.patchIfUnchanged(object);
    patch.set("status", MergePatch.between(Statuses.json(stored), Statuses.json(wanted)));
    return send(resource, ObjectRef.of(object), patch).thenApply(patched -> true);
  }

  private CompletableFuture<JsonNode> send(Resource resource, ObjectRef object, JsonNode patch) {
    return cluster.patch(
        Cluster.path(resource, object.namespace(), object.name(), "status"), patch);
  }
}
