package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.base.json.JsonSize;
import dev.podwright.k8s.client.Cluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends the look-ups of one review one after another, and refuses answers that are too large to
 * parse. Tenants write the objects that are looked up.
 */
final class LookupTransport implements Cluster.Transport {
  private static final int MAX_VALUES_IN_ALL = 3 * WriteMemory.MAX_VALUES;
  private static final int MAX_BYTES_IN_ALL = 8 << 20;

  private final Cluster.Transport transport;
  private final AtomicLong values = new AtomicLong();
  private final AtomicLong bytes = new AtomicLong();
  private CompletableFuture<?> last = CompletableFuture.allOf();

  LookupTransport(Cluster.Transport transport) {
    this.transport = transport;
  }

  @Override
  public synchronized CompletableFuture<Cluster.Reply> send(
      String method, String path, String type, String body) {
    CompletableFuture<Cluster.Reply> reply =
        last.thenCompose(
            done ->
                isSpent()
                    ? CompletableFuture.completedFuture(tooLarge())
                    : transport.send(method, path, type, body).thenApply(this::unlessTooLarge));
    last = reply.handle((answer, error) -> true);
    return reply;
  }

  private Cluster.Reply unlessTooLarge(Cluster.Reply reply) {
    long count = BodySize.ofJson(reply.body()).map(JsonSize::values).orElse(0L);
    values.addAndGet(count);
    bytes.addAndGet(reply.body().length);
    return count > WriteMemory.MAX_VALUES || isSpent() ? tooLarge() : reply;
  }

  private boolean isSpent() {
    return values.get() > MAX_VALUES_IN_ALL || bytes.get() > MAX_BYTES_IN_ALL;
  }

  private static Cluster.Reply tooLarge() {
    String message =
        "the proxy reads at most %s values at a time, and %s values or %s MiB for one workload"
            .formatted(WriteMemory.MAX_VALUES, MAX_VALUES_IN_ALL, MAX_BYTES_IN_ALL >> 20);
    return new Cluster.Reply(413, List.of(), Json.bytes(Json.object().put("message", message)));
  }
}
