package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Meta;
import dev.podwright.server.StatusException;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns a protobuf body into JSON. Only the API server knows all of its fields, so it is asked, in
 * a dry run; and what it then generated is taken out again.
 */
final class ProtobufConverter {
  /** A body begins with "k8s" and a zero. */
  private static final int MAGIC_BYTES = 4;

  // Field numbers of runtime.Unknown, of any object, and of ObjectMeta.
  private static final int RAW = 2;
  private static final int METADATA = 1;
  private static final int NAME = 1;
  private static final int GENERATE_NAME = 2;
  private static final int VERSION = 6;

  private static final List<String> JOB_LABELS =
      List.of(
          "controller-uid",
          "batch.kubernetes.io/controller-uid",
          "job-name",
          "batch.kubernetes.io/job-name");

  private ProtobufConverter() {}

  static ObjectNode toJson(WorkloadWrite write, WriteReviewer reviewer) {
    BufferedResponse reply = write.dryRun(ContentType.PROTOBUF, write.body);
    if (!ClusterWebhook.denials(reply).isEmpty()) {
      ObjectNode named = Json.object();
      named
          .putObject("metadata")
          .put("name", text(write.body, NAME))
          .put("generateName", text(write.body, GENERATE_NAME));
      reviewer.noteDenials(reply, named, null);
    } else if (Set.of(400, 403, 422).contains(reply.status())) {
      reply
          .headers()
          .add(
              "Warning",
              ProxyHeaders.warning(
                  Finding.BUILT_IN
                      + ": the cluster refused this protobuf object before any policy was applied. If a policy would fix it, send it as YAML or JSON."));
    }
    ObjectNode object = write.objectIn(reply);
    ObjectNode metadata = Edits.objectAt(object, "metadata");
    // Without managedFields, the API server keeps the stored ones.
    metadata.remove("managedFields");
    if (write.method.equals(HttpMethod.PUT)) {
      metadata.remove(text(write.body, VERSION).isEmpty() ? List.of("resourceVersion") : List.of());
      return object;
    }
    metadata.remove(List.of("uid", "creationTimestamp", "generation", "resourceVersion"));
    object.remove("status");
    if (text(write.body, NAME).isEmpty()) {
      metadata.remove("name");
    }
    if (write.target.kind().kind().equals("Job")
        && !object.at("/spec/manualSelector").booleanValue(false)) {
      Edits.objectAt(object, "spec").remove("selector");
      for (String label : JOB_LABELS) {
        Meta.setLabel(object, label, "");
        Meta.setLabel(object.withObject("/spec/template"), label, "");
      }
    }
    return object;
  }

  /**
   * What the client gave for this field of the metadata. The API server has already validated the
   * body.
   */
  private static String text(Buffer body, int number) {
    ByteBuffer envelope = ByteBuffer.wrap(body.getBytes()).position(MAGIC_BYTES);
    return UTF_8.decode(field(field(field(envelope, RAW), METADATA), number)).toString();
  }

  private static ByteBuffer field(ByteBuffer message, int number) {
    ByteBuffer found = ByteBuffer.allocate(0);
    while (message.hasRemaining()) {
      long tag = varint(message);
      int length =
          switch ((int) (tag & 7)) {
            case 0 -> {
              varint(message);
              yield 0;
            }
            case 1 -> Long.BYTES;
            case 2 -> (int) varint(message);
            case 5 -> Integer.BYTES;
            default ->
                throw new StatusException(
                    400, "The protobuf body has a group, which no Kubernetes type has. Send JSON.");
          };
      if (tag >> 3 == number) {
        found = message.slice(message.position(), length);
      }
      message.position(message.position() + length);
    }
    return found;
  }

  private static long varint(ByteBuffer message) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = message.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
