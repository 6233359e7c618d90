package dev.podwright.server;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;

/** Reaches the Netty channel under a Vert.x connection. */
public final class Channels {
  private Channels() {}

  /** Vert.x's own handler, which is the last to get what is read. */
  public static ChannelHandlerContext vertxHandler(HttpConnection connection) {
    return ((ConnectionBase) connection).channelHandlerContext();
  }

  public static Channel of(HttpConnection connection) {
    return vertxHandler(connection).channel();
  }

  /** Closes at once. Vert.x and TLS would first wait for the peer to read what is queued. */
  public static void abort(Channel channel) {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      var unused = first.close();
    }
  }

  /** Netty would read up to 1 MiB at a time, before Vert.x can tell it to pause. */
  public static void readInChunks(HttpConnection connection, int bytes) {
    of(connection)
        .config()
        .setRecvByteBufAllocator(new FixedRecvByteBufAllocator(bytes).maxMessagesPerRead(2));
  }
}
