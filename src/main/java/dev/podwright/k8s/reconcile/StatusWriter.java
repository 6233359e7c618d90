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
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes the status of Podwright's own kinds, and only when it has changed. A status may have
 * several writers, so each touches only the fields of the record that it gives.
 */
public record StatusWriter(Cluster cluster) {

  /**
   * Writes to that object, and to none that has since taken its name. Returns whether it wrote.
   *
   * @param stored the status that the object is known to have
   */
  public <S extends Record> boolean write(Resource resource, ObjectRef object, S stored, S wanted) {
    return Cluster.await(
        send(resource, object, Json.object().put("uid", object.uid()), stored, wanted));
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

  /**
   * For a status that several processes write. It does not wait, and fails with a conflict if the
   * object has changed since it was read.
   */
  public CompletableFuture<Boolean> writeIfUnchanged(
      Resource resource, JsonNode object, Record wanted) {
    return send(
        resource,
        ObjectRef.of(object),
        Json.object().put("resourceVersion", Json.text(object, "metadata", "resourceVersion")),
        Statuses.read(object, wanted.getClass()),
        wanted);
  }

  private CompletableFuture<Boolean> send(
      Resource resource, ObjectRef object, JsonNode preconditions, Record stored, Record wanted) {
    if (wanted.equals(stored)) {
      return completedFuture(false);
    }
    ObjectNode patch =
        Json.object()
            .set("metadata", preconditions)
            .set("status", MergePatch.between(Statuses.json(stored), Statuses.json(wanted)));
    return cluster
        .patch(Cluster.path(resource, object.namespace(), object.name(), "status"), patch)
        .thenApply(patched -> true);
  }
}
