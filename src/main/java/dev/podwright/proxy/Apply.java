package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.engine.Decision;
import dev.podwright.workload.WorkloadKind;
import io.vertx.core.buffer.Buffer;
import tools.jackson.databind.node.ObjectNode;

/**
 * A server-side apply to an object that exists. The review's changes are written into the client's
 * own configuration, so that its field manager owns them and conflicts are the API server's to
 * find.
 *
 * <p>A configuration may be partial, and only the API server knows the result for sure. But it may
 * refuse what is not mutated yet. So an estimate is mutated first, and a dry run then checks it.
 */
record Apply(Write write, Judge judge, ObjectNode stored) {
  private static final int MAX_ROUNDS = 4;

  /** The configuration to send. */
  ObjectNode admit(ObjectNode submitted) {
    var fields =
        Ownership.of(stored, write.target.parameter("fieldManager"), write.target.subresource());
    ObjectNode estimate = StrategicPatch.apply(fields.release(stored, submitted), submitted);
    Decision first = judge.review(estimate, stored);
    ObjectNode config = submitted;
    if (first.allowed()) {
      judge.accept(first);
      config = graft(submitted, estimate, first.object(), fields);
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Reply rehearsal = write.rehearse(Format.APPLY, Buffer.buffer(config.toString()));
      if (!rehearsal.succeeded() && !rehearsal.isStale()) {
        judge.accept(first);
      }
      ObjectNode result = rehearsal.object();
      ObjectNode next = graft(config, result, judge.admit(result, stored), fields);
      if (next.equals(config)) {
        return config;
      }
      config = next;
    }
    throw new Refusal(
        409,
        "Podwright's proxy cannot make this apply come out as the policies ask, since something in the cluster changes it back. Use client-side apply, or replace the object.");
  }

  /**
   * What a Pod or Job keeps is copied from the stored one, with defaults that the client never
   * owned.
   */
  private ObjectNode graft(
      ObjectNode config, ObjectNode before, ObjectNode after, Ownership fields) {
    WorkloadKind kind = write.target.kind();
    return new Graft(kind.isBuiltIn())
        .onto(config, before, after, kind.immutable() ? fields.own() : Json.object());
  }
}
