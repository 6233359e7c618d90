package dev.podwright.proxy;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.workload.WorkloadUpdate;
import io.fabric8.zjsonpatch.JsonPatch;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Works out the object that a write would leave, has it reviewed, and writes that instead. A change
 * is made only to the version that it was reviewed against.
 */
record Rewrite(Write write, Judge judge) {
  private static final int MAX_ATTEMPTS = 20;
  private static final int MAX_OPERATIONS = 1000;
  private static final String VERSION = "resourceVersion";
  private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

  /** What one attempt sends. */
  private record Request(Format format, ObjectNode body) {}

  Reply run() {
    JsonNode body = write.format == Format.PROTOBUF ? Protobuf.toJson(write) : write.parse();
    if (write.method.equals(HttpMethod.POST)) {
      return write.send(Format.JSON, judge.admit(write.asWorkload(body), null));
    }
    if (write.format == Format.STRATEGIC_PATCH && !write.target.kind().isBuiltIn()) {
      throw new Refusal(
          415,
          "A custom resource takes no strategic merge patch. Use a merge patch, a JSON patch or server-side apply.");
    }
    if ((write.format == Format.MERGE_PATCH || write.format == Format.STRATEGIC_PATCH)
        && WorkloadUpdate.neverChangesWhatRuns(body)) {
      return write.send(write.format, body);
    }
    for (int attempt = 1; ; attempt++) {
      Reply reply;
      try {
        reply = attempt(body.deepCopy());
      } catch (Reply.Unsuccessful e) {
        reply = e.reply;
      }
      // If it is the client's own version that is stale, the next attempt tells it so.
      if (!reply.isStale() || attempt == MAX_ATTEMPTS) {
        return reply;
      }
      LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(attempt * 10_000_000L));
    }
  }

  private Reply attempt(JsonNode body) {
    Reply found = write.stored();
    if (found.status() == 404
        && write.format == Format.APPLY
        && write.target.subresource().isEmpty()) {
      return write.send(Format.APPLY, judge.admit(write.asWorkload(body), null));
    }
    ObjectNode stored = found.object();
    Request request =
        switch (write.format) {
          case APPLY ->
              new Request(
                  Format.APPLY,
                  new Apply(write, judge, stored)
                      .admit(configuration(write.asWorkload(body), stored)));
          case JSON_PATCH -> patch(stored, applyOperations(body, stored));
          case MERGE_PATCH -> patch(stored, MergePatch.apply(stored, body));
          case STRATEGIC_PATCH -> patch(stored, StrategicPatch.apply(stored, body));
          case JSON, YAML, PROTOBUF -> replace(stored, write.asWorkload(body));
        };
    return write.send(request.format(), request.body());
  }

  /**
   * For kubectl, the API server copies the configuration into an annotation that client-side apply
   * has left. With a version in it, every apply would be a change, so this one write goes without.
   */
  private ObjectNode configuration(ObjectNode config, ObjectNode stored) {
    ObjectNode pinned = pin(config.deepCopy(), stored);
    return write.target.parameter("fieldManager").equals("kubectl")
            && !Meta.annotation(stored, LAST_APPLIED).isEmpty()
        ? config
        : pinned;
  }

  private Request replace(ObjectNode stored, ObjectNode object) {
    if (!write.target.kind().isBuiltIn() && Json.text(object, "metadata", VERSION).isEmpty()) {
      throw new Refusal(
          400,
          "metadata.resourceVersion: is required to replace a custom resource. Read the object first.");
    }
    return new Request(Format.JSON, judge.admit(pin(object, stored), stored));
  }

  /**
   * Still a patch, so that it needs no other right. Its field manager comes to own what it changes.
   */
  private Request patch(ObjectNode stored, JsonNode patched) {
    ObjectNode object = pin(write.asWorkload(patched), stored);
    // Going back to client-side apply, kubectl deletes a Job's template metadata for what Podwright
    // had put there, and with it the labels that the Job needs.
    if (write.target.kind().immutable()
        && object.at("/spec/template") instanceof ObjectNode template
        && stored.at("/spec/template/metadata").isObject()) {
      template.putIfAbsent("metadata", stored.at("/spec/template/metadata").deepCopy());
    }
    ObjectNode admitted = judge.admit(object, stored);
    return new Request(Format.MERGE_PATCH, pin(MergePatch.between(stored, admitted), stored));
  }

  /** Names the stored version in the object. One that names another is in conflict. */
  private ObjectNode pin(ObjectNode object, ObjectNode stored) {
    String version = Json.text(stored, "metadata", VERSION);
    JsonNode named = object.path("metadata").path(VERSION);
    if (!Json.isUnset(named)
        && !(named.isString() && List.of("", "0", version).contains(named.stringValue()))) {
      throw new Refusal(
          409,
          "Operation cannot be fulfilled on "
              + write.target.plural()
              + " "
              + Text.quote(write.target.name())
              + ": the object has been modified; please apply your changes to the latest version and try again");
    }
    Edits.objectAt(object, "metadata").put(VERSION, version);
    return object;
  }

  private static JsonNode applyOperations(JsonNode patch, ObjectNode stored) {
    if (!patch.isArray() || patch.size() > MAX_OPERATIONS) {
      throw new Refusal(
          400, "A JSON patch must be a list of at most " + MAX_OPERATIONS + " operations.");
    }
    JsonNode result = stored;
    long copied = 0;
    for (int i = 0; i < patch.size(); i++) {
      JsonNode operation = patch.get(i);
      try {
        // Copies of copies double the object with each step, and moves can nest it without end.
        if (operation.has("from")) {
          copied += result.at(Json.text(operation, "from")).toString().length();
        }
        if (copied <= WriteQueue.MAX_BODY_BYTES) {
          result = JsonPatch.apply(Json.MAPPER.createArrayNode().add(operation), result);
        }
      } catch (RuntimeException e) {
        throw new Refusal(
            422,
            "Operation "
                + (i + 1)
                + " of the JSON patch does not apply: "
                + Text.reason(e)
                + ". Compare its path with `kubectl get -o json`.");
      }
      if (copied > WriteQueue.MAX_BODY_BYTES
          || Json.text(operation, "path").chars().filter(c -> c == '/').count() > Json.MAX_DEPTH) {
        throw new Refusal(
            413,
            "The JSON patch copies too much, or reaches too deep. Send the values themselves.");
      }
    }
    return result.deepCopy();
  }
}
