package dev.podwright.proxy;

import dev.podwright.engine.Decision;
import dev.podwright.k8s.patch.ServerSideApply;
import dev.podwright.server.StatusException;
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
record ApplyAdmission(WorkloadWrite write, WriteReviewer reviewer, ObjectNode stored) {
  private static final int MAX_ROUNDS = 4;

  /** The configuration to send. */
  ObjectNode admit(ObjectNode submitted) {
    var apply =
        new ServerSideApply(
            stored,
            write.target().parameter("fieldManager"),
            write.target().subresource(),
            write.target().kind().isBuiltIn());
    // A Pod or Job cannot change, so its review copies values from the stored one.
    boolean fromStored = write.target().kind().immutable();
    ObjectNode estimate = apply.estimate(submitted);
    Decision first = reviewer.review(estimate, stored);
    ObjectNode config = submitted;
    if (first.allowed()) {
      reviewer.accept(first);
      config = apply.withChanges(submitted, estimate, first.object(), fromStored);
    }
    for (int round = 0; round < MAX_ROUNDS; round++) {
      BufferedResponse dryRun = write.dryRun(ContentType.APPLY, Buffer.buffer(config.toString()));
      // If the cluster refuses it too, the policies' denial is the more useful answer.
      if (!dryRun.succeeded() && !dryRun.isStale()) {
        reviewer.accept(first);
        reviewer.noteDenials(dryRun, submitted, stored);
      }
      ObjectNode result = write.objectIn(dryRun);
      ObjectNode next =
          apply.withChanges(config, result, reviewer.admit(result, stored), fromStored);
      if (next.equals(config)) {
        return config;
      }
      config = next;
    }
    throw new StatusException(
        409,
        "Podwright's proxy cannot apply the policies to this server-side apply, because something in the cluster undoes their changes. Use client-side apply, or replace the object.");
  }
}
