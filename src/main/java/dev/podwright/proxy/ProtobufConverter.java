package dev.podwright.proxy;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Meta;
import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns a protobuf body into JSON. Only the API server knows all of its fields, so it is asked, in
 * a dry run; and what it then generated is taken out again.
 */
final class ProtobufConverter {
  private static final List<String> JOB_LABELS =
      List.of(
          "controller-uid",
          "batch.kubernetes.io/controller-uid",
          "job-name",
          "batch.kubernetes.io/job-name");

  private ProtobufConverter() {}

  static ObjectNode toJson(WorkloadWrite write, WriteReviewer reviewer) {
    BufferedResponse reply = write.dryRun(ContentType.PROTOBUF, write.body());
    if (!ClusterWebhook.denials(reply).isEmpty()) {
      Protobuf sent = Protobuf.of(write.body());
      ObjectNode named = Json.object();
      named.putObject("metadata").put("name", sent.name()).put("generateName", sent.generateName());
      reviewer.noteDenials(reply, named, null);
    } else if (Set.of(400, 403, 422).contains(reply.status())) {
      reply.warn(
          Finding.BUILT_IN
              + ": the cluster refused this protobuf object before any policy was applied. If a policy would fix it, send it as YAML or JSON.");
    }
    ObjectNode object = write.objectIn(reply);
    Protobuf sent = Protobuf.of(write.body());
    ObjectNode metadata = Edits.objectAt(object, "metadata");
    // Without managedFields, the API server keeps the stored ones.
    metadata.remove("managedFields");
    if (write.method().equals(HttpMethod.PUT)) {
      metadata.remove(sent.resourceVersion().isEmpty() ? List.of("resourceVersion") : List.of());
      return object;
    }
    metadata.remove(List.of("uid", "creationTimestamp", "generation", "resourceVersion"));
    object.remove("status");
    if (sent.name().isEmpty()) {
      metadata.remove("name");
    }
    if (write.target().kind().kind().equals("Job")
        && !object.at("/spec/manualSelector").booleanValue(false)) {
      Edits.objectAt(object, "spec").remove("selector");
      for (String label : JOB_LABELS) {
        Meta.setLabel(object, label, "");
        Meta.setLabel(object.withObject("/spec/template"), label, "");
      }
    }
    return object;
  }
}
