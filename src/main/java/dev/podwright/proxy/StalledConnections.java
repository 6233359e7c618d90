package dev.podwright.proxy;

import static java.util.stream.Collectors.groupingBy;

import dev.podwright.base.text.Text;
import dev.podwright.server.Channels;
import dev.podwright.server.StatusException;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.vertx.core.http.HttpConnection;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the memory that waits for peers who have stopped reading. A caller with many such
 * connections gets no new streams. Past the bound, the caller with the most loses the oldest. It is
 * used from one event loop.
 */
final class StalledConnections {
  static final int MAX_BYTES = 40 << 20;
  static final int MAX_STALLED_FOR_NEW_STREAMS = 32;

  /** What Vert.x and Netty queue for a stream before they stop reading its source. */
  private static final int BYTES_PER_STREAM = 640 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(StalledConnections.class);

  /** The oldest first. */
  private final Set<Peer> stalled = new LinkedHashSet<>();

  private final class Peer extends ChannelInboundHandlerAdapter {
    final Channel channel;
    String caller = "";

    Peer(Channel channel) {
      this.channel = channel;
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      if (channel.isWritable() || !channel.isActive()) {
        stalled.remove(this);
      } else if (stalled.add(this)) {
        // After the write that caused this has had its chance to be flushed.
        context.executor().execute(StalledConnections.this::makeRoom);
      }
      context.fireChannelWritabilityChanged();
    }
  }

  /** From now on, what waits to be written to the connection counts as this caller's. */
  void assign(HttpConnection connection, String caller) {
    Channel channel = Channels.of(connection);
    Peer peer = channel.pipeline().get(Peer.class);
    if (peer == null) {
      var added = new Peer(channel);
      channel.pipeline().addFirst(added);
      channel.closeFuture().addListener(closed -> stalled.remove(added));
      peer = added;
    }
    peer.caller = caller;
  }

  void refuseStreamIfBehind(String caller) {
    long own = stalled.stream().filter(peer -> peer.caller.equals(caller)).count();
    if (own >= MAX_STALLED_FOR_NEW_STREAMS) {
      throw new StatusException(
          429,
          "Podwright's proxy holds data for "
              + own
              + " of your streams that are not being read. Read or close them first.");
    }
  }

  private void makeRoom() {
    while (bytes(stalled) > MAX_BYTES) {
      Peer oldest =
          Collections.max(
                  stalled.stream().collect(groupingBy(peer -> peer.caller)).values(),
                  Comparator.comparingLong(StalledConnections::bytes))
              .get(0);
      stalled.remove(oldest);
      LOG.warn(
          "Closed a connection of {} that was not being read: more than {} MiB were waiting for such connections.",
          Text.quote(oldest.caller),
          MAX_BYTES >> 20);
      Channels.abort(oldest.channel);
    }
  }

  private static long bytes(Collection<Peer> peers) {
    return peers.stream()
        .filter(peer -> peer.channel.isActive())
        .mapToLong(peer -> Math.max(BYTES_PER_STREAM, peer.channel.bytesBeforeWritable()))
        .sum();
  }
}
