package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.server.StatusException;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Reads a few fields of a protobuf body that the API server has written or accepted. The numbers
 * are those of Kubernetes' generated.proto files, which never change.
 */
record Protobuf(ByteBuffer message) {
  /** A body begins with "k8s" and a zero, and goes on with a runtime.Unknown. */
  private static final int MAGIC_BYTES = 4;

  static Protobuf of(Buffer body) {
    return new Protobuf(ByteBuffer.wrap(body.getBytes()).position(MAGIC_BYTES));
  }

  String kind() {
    return field(/* typeMeta */ 1).field(/* kind */ 2).text();
  }

  String name() {
    return metadata().field(1).text();
  }

  String generateName() {
    return metadata().field(2).text();
  }

  String resourceVersion() {
    return metadata().field(6).text();
  }

  /** An annotation of a Pod, or of a Job's pod template. */
  String podAnnotation(String key) {
    Protobuf pod =
        kind().equals("Job") ? object().field(/* spec */ 2).field(/* template */ 6) : object();
    Map<String, String> annotations = new HashMap<>();
    pod.field(/* metadata */ 1)
        .forEach(
            /* annotations */ 12,
            entry -> annotations.put(entry.field(1).text(), entry.field(2).text()));
    return annotations.getOrDefault(key, "");
  }

  private Protobuf object() {
    return field(2);
  }

  private Protobuf metadata() {
    return object().field(1);
  }

  private String text() {
    return UTF_8.decode(message.duplicate()).toString();
  }

  private Protobuf field(int number) {
    return forEach(number, occurrence -> {});
  }

  /** Returns the last occurrence, which is the value of a field that is not a list or a map. */
  private Protobuf forEach(int number, Consumer<Protobuf> each) {
    ByteBuffer rest = message.duplicate();
    var last = new Protobuf(ByteBuffer.allocate(0));
    while (rest.hasRemaining()) {
      long tag = varint(rest);
      int length =
          switch ((int) (tag & 7)) {
            case 0 -> {
              varint(rest);
              yield 0;
            }
            case 1 -> Long.BYTES;
            case 2 -> (int) varint(rest);
            case 5 -> Integer.BYTES;
            default ->
                throw new StatusException(
                    400, "The protobuf body has a group, which no Kubernetes type has. Send JSON.");
          };
      if (tag >> 3 == number) {
        last = new Protobuf(rest.slice(rest.position(), length));
        each.accept(last);
      }
      rest.position(rest.position() + length);
    }
    return last;
  }

  private static long varint(ByteBuffer bytes) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes.get();
      value |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }
}
