package dev.podwright.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** Writes a tree as compact JSON, in well under half the time that Jackson's generator takes. */
final class TreeWriter {
  /** By byte. Null for one that stands for itself. */
  private static final byte[][] ESCAPES = new byte[256][];

  static {
    for (char c = 0; c < 0x80; c++) {
      byte[] escaped = JsonStringEncoder.getInstance().quoteAsUTF8(String.valueOf(c));
      if (escaped.length > 1) {
        ESCAPES[c] = escaped;
      }
    }
  }

  private static final ThreadLocal<byte[]> SCRATCH = ThreadLocal.withInitial(() -> new byte[8192]);

  private byte[] bytes = SCRATCH.get();
  private int length;

  private TreeWriter() {}

  static byte[] write(JsonNode tree) {
    var writer = new TreeWriter();
    writer.value(tree);
    return Arrays.copyOf(writer.bytes, writer.length);
  }

  private void value(JsonNode node) {
    if (node instanceof StringNode text) {
      string(text.stringValue());
    } else if (node instanceof ObjectNode map) {
      append('{');
      int position = 0;
      for (Map.Entry<String, JsonNode> field : map.properties()) {
        separate(position++);
        string(field.getKey());
        append(':');
        value(field.getValue());
      }
      append('}');
    } else if (node instanceof ArrayNode list) {
      append('[');
      for (int i = 0; i < list.size(); i++) {
        separate(i);
        value(list.get(i));
      }
      append(']');
    } else if (node instanceof BinaryNode binary) {
      append('"');
      append(Base64.getEncoder().encode(binary.binaryValue()));
      append('"');
    } else {
      append(
          node.isBoolean() || node.isIntegralNumber()
              ? node.asString().getBytes(UTF_8)
              : Json.MAPPER.writeValueAsBytes(node));
    }
  }

  private void separate(int position) {
    if (position > 0) {
      append(',');
    }
  }

  private void string(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    append('"');
    int written = 0;
    for (int i = nextToEscape(utf8, 0); i < utf8.length; i = nextToEscape(utf8, written)) {
      append(utf8, written, i);
      append(ESCAPES[utf8[i]]);
      written = i + 1;
    }
    append(utf8, written, utf8.length);
    append('"');
  }

  private static int nextToEscape(byte[] utf8, int from) {
    for (int i = from; i < utf8.length; i++) {
      if (ESCAPES[utf8[i] & 0xff] != null) {
        return i;
      }
    }
    return utf8.length;
  }

  private void append(byte[] more) {
    append(more, 0, more.length);
  }

  private void append(byte[] more, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(more, from, bytes, length, to - from);
    length += to - from;
  }

  private void append(char ascii) {
    makeRoom(1);
    bytes[length++] = (byte) ascii;
  }

  private void makeRoom(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, length + more + length / 2);
    }
  }
}
