package dev.podwright.webhook;

import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;

/** A request's body as it arrives, and the room that it takes. Used from one thread. */
final class RequestBody {
  private final List<Buffer> chunks = new ArrayList<>();
  private final MemoryBudget.Share share;
  private int length;

  RequestBody(MemoryBudget.Share share) {
    this.share = share;
  }

  MemoryBudget.Share share() {
    return share;
  }

  int length() {
    return length;
  }

  /** Returns false when there is no room for it. */
  boolean add(Buffer chunk) {
    chunks.add(chunk);
    length += chunk.length();
    return share.resize(length, 0, false);
  }

  /** The room stays taken, for the review. */
  byte[] takeBytes() {
    byte[] body = new byte[length];
    int offset = 0;
    for (Buffer chunk : chunks) {
      chunk.getBytes(body, offset);
      offset += chunk.length();
    }
    chunks.clear();
    return body;
  }

  void release() {
    chunks.clear();
    share.release();
  }
}
