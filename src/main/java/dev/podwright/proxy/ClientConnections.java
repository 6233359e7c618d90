package dev.podwright.proxy;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import io.vertx.core.http.HttpConnection;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Bounds the clients' connections: their number, the memory of their request heads, and the time
 * for the next head. Vert.x's own idle timeout would also close a quiet watch. Past a bound, a
 * connection is closed to make room, so that a new client can always connect. It is used from one
 * event loop.
 */
final class ClientConnections {
  static final int MAX_OPEN = 2500;
  static final int MAX_BYTES_OF_HEADS = 12 << 20;

  private static final int LARGE_HEAD_BYTES = 32 << 10;

  /** What a parsed header takes beyond its text. */
  private static final int BYTES_PER_LINE = 64;

  private static final Duration FIRST_REQUEST_WITHIN = Duration.ofSeconds(10);

  /** Above client-go's 90 s, so that it is the client that closes a connection between requests. */
  private static final Duration NEXT_REQUEST_WITHIN = Duration.ofMinutes(2);

  private final Map<HttpConnection, Client> clients = new HashMap<>();
  private long bytesOfHeads;

  /** Counts the bytes of each head as they are read, before the decoder holds them. */
  private final class Client extends ChannelInboundHandlerAdapter {
    final HttpConnection connection;

    /** Until a request of it has had a good token, its first deadline stays. */
    boolean known;

    boolean busy;
    long deadline = System.nanoTime() + FIRST_REQUEST_WITHIN.toNanos();
    boolean inBody;
    long head;

    /** The decoder keeps a buffer of this size for as long as the connection is open. */
    long largestHead;

    Client(HttpConnection connection) {
      this.connection = connection;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      // A tunnel has no decoder.
      if (!inBody
          && message instanceof ByteBuf bytes
          && context.pipeline().get(HttpRequestDecoder.class) != null) {
        bytes.forEachByte(
            next -> {
              head += next == '\n' ? BYTES_PER_LINE : 1;
              return true;
            });
        chargeHead(this);
      }
      context.fireChannelRead(message);
    }
  }

  void opened(HttpConnection connection) {
    if (clients.size() >= MAX_OPEN) {
      leastNeeded().ifPresent(this::close);
    }
    var client = new Client(connection);
    clients.put(connection, client);
    ChannelHandlerContext vertx = Channels.vertxHandler(connection);
    vertx.channel().closeFuture().addListener(closed -> forget(client));
    vertx
        .pipeline()
        .addBefore(vertx.pipeline().context(HttpRequestDecoder.class).name(), "head-size", client)
        .addBefore(
            vertx.name(),
            "head-end",
            new ChannelInboundHandlerAdapter() {
              @Override
              public void channelRead(ChannelHandlerContext context, Object message) {
                client.inBody = !(message instanceof LastHttpContent);
                client.head = 0;
                context.fireChannelRead(message);
              }
            });
  }

  /** A request with a good token has begun. It has no deadline. */
  void serving(HttpConnection connection) {
    Client client = clients.get(connection);
    if (client != null) {
      client.known = true;
      client.busy = true;
    }
  }

  void answered(HttpConnection connection) {
    Client client = clients.get(connection);
    if (client != null && client.known) {
      client.busy = false;
      client.deadline = System.nanoTime() + NEXT_REQUEST_WITHIN.toNanos();
    }
  }

  void closeOverdue(long nowNanos) {
    clients.values().stream()
        .filter(client -> !client.busy && nowNanos - client.deadline > 0)
        .toList()
        .forEach(this::close);
  }

  private void chargeHead(Client client) {
    if (client.head > client.largestHead && clients.containsKey(client.connection)) {
      bytesOfHeads += client.head - client.largestHead;
      client.largestHead = client.head;
    }
    while (bytesOfHeads > MAX_BYTES_OF_HEADS) {
      Client largest =
          Collections.max(clients.values(), Comparator.comparingLong(each -> each.largestHead));
      close(
          largest.largestHead > LARGE_HEAD_BYTES
              ? largest
              : leastNeeded().filter(other -> !other.equals(client)).orElse(largest));
    }
  }

  /** Of those without a request, the one that has waited longest. Unknown ones come first. */
  private Optional<Client> leastNeeded() {
    return clients.values().stream()
        .filter(client -> !client.busy)
        .min(
            Comparator.<Client, Boolean>comparing(client -> client.known)
                .thenComparingLong(client -> client.deadline));
  }

  private void close(Client client) {
    forget(client);
    Channels.abort(Channels.of(client.connection));
  }

  private void forget(Client client) {
    if (clients.remove(client.connection) != null) {
      bytesOfHeads -= client.largestHead;
    }
  }
}
