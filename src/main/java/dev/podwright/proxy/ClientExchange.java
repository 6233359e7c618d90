package dev.podwright.proxy;

import dev.podwright.server.BodyReader;
import dev.podwright.server.Channels;
import dev.podwright.server.Connections;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.function.IntConsumer;

/** A client's request, until it is answered or the client has gone. */
final class ClientExchange {
  final HttpServerRequest request;
  final HttpServerResponse response;
  private final BodyReader bodies;
  private final Promise<Void> gone = Promise.promise();

  ClientExchange(BodyReader bodies, HttpServerRequest request) {
    this.bodies = bodies;
    this.request = request.pause().exceptionHandler(Connections::logFailure);
    this.response =
        request
            .response()
            .closeHandler(closed -> gone.tryComplete())
            .exceptionHandler(Connections::logFailure);
  }

  /** As the client sent it. */
  HttpMethod method() {
    return request.headers().contains(UpgradeByPost.MARK) ? HttpMethod.POST : request.method();
  }

  /** Completes if the client leaves before it has its answer. */
  Future<Void> gone() {
    return gone.future();
  }

  /** How many bytes its body has, or -1 when it does not say. */
  long length() {
    return BodyReader.declaredLength(request);
  }

  /** Answers 408 and disconnects once a body that is streamed through has not moved for a while. */
  void refuseIfBodyStalls() {
    Vertx vertx = bodies.vertx();
    long before = request.bytesRead();
    long timer =
        vertx.setTimer(
            bodies.within().toMillis(),
            id -> {
              if (request.isEnded() || response.ended() || response.closed()) {
                return;
              }
              if (request.bytesRead() == before) {
                send(ErrorResponses.of(bodies.tooSlow()));
              } else {
                refuseIfBodyStalls();
              }
            });
    response.endHandler(ended -> vertx.cancelTimer(timer));
  }

  Future<Buffer> body(IntConsumer reserve) {
    Future<Buffer> body = bodies.read(request, reserve);
    request.resume();
    return body;
  }

  void send(BufferedResponse reply) {
    if (response.closed() || response.ended()) {
      return;
    }
    if (response.headWritten()) {
      Channels.abort(Channels.of(request.connection()));
      return;
    }
    response
        .setStatusCode(reply.status())
        .headers()
        .setAll(reply.headers())
        .remove(HttpHeaders.CONTENT_LENGTH);
    response.end(reply.body());
    discardBody();
  }

  void discardBody() {
    bodies.discard(request);
  }
}
