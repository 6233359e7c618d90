package dev.podwright.proxy;

import dev.podwright.server.Channels;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.vertx.core.http.HttpConnection;

/**
 * SPDY begins with a POST, and Vert.x upgrades only a GET. So within Vert.x such a request is a GET
 * with a mark, and on the wire it is a POST on both sides: the API server authorises by method.
 */
final class UpgradeByPost extends ChannelDuplexHandler {
  static final String MARK = "podwright-upgrade-by-post";

  private UpgradeByPost() {}

  static void install(HttpConnection connection) {
    ChannelHandlerContext vertx = Channels.vertxHandler(connection);
    vertx.pipeline().addBefore(vertx.name(), MARK, new UpgradeByPost());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (message instanceof HttpRequest request) {
      request.headers().remove(MARK);
      if (request.method().equals(HttpMethod.POST) && request.headers().contains("Upgrade")) {
        request.setMethod(HttpMethod.GET).headers().set(MARK, "true");
      }
    }
    context.fireChannelRead(message);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The promise has the outcome.
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof HttpRequest request && request.headers().contains(MARK)) {
      request.setMethod(HttpMethod.POST).headers().remove(MARK);
    }
    context.write(message, promise);
  }
}
