package dev.podwright.proxy;

import static java.util.Objects.requireNonNullElse;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;

/** A client's request, until it is answered or the client has gone. */
final class ClientExchange {
  private static final long LINGER_MILLIS = 1000;
  private static final long UPLOAD_SECONDS = 30;

  final HttpServerRequest request;
  final HttpServerResponse response;
  private final Vertx vertx;
  private final Promise<Void> gone = Promise.promise();

  ClientExchange(Vertx vertx, HttpServerRequest request) {
    this.vertx = vertx;
    this.request = request.pause().exceptionHandler(ProxyServer::connectionFailed);
    this.response =
        request
            .response()
            .closeHandler(closed -> gone.tryComplete())
            .exceptionHandler(ProxyServer::connectionFailed);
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
    return request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
        ? -1
        : Long.parseLong(requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_LENGTH), "0"));
  }

  /** Answers 408 and disconnects once a body that is streamed through has not moved for a while. */
  void refuseIfBodyStalls() {
    long before = request.bytesRead();
    long timer =
        vertx.setTimer(
            TimeUnit.SECONDS.toMillis(UPLOAD_SECONDS),
            id -> {
              if (request.isEnded() || response.ended() || response.closed()) {
                return;
              }
              if (request.bytesRead() == before) {
                send(bodyTimeout().reply());
              } else {
                refuseIfBodyStalls();
              }
            });
    response.endHandler(ended -> vertx.cancelTimer(timer));
  }

  private static StatusException bodyTimeout() {
    return new StatusException(
        408, "The request's body did not arrive within " + UPLOAD_SECONDS + " s.");
  }

  /** {@code reserve} is told the body's size as it grows, and may refuse by throwing. */
  Future<Buffer> body(int limit, IntConsumer reserve) {
    var tooLarge =
        new StatusException(
            413,
            "The request is larger than "
                + (limit >> 20)
                + " MiB, which no API server accepts. Move its data to a volume.");
    if (length() > limit) {
      return Future.failedFuture(tooLarge);
    }
    Promise<Buffer> read = Promise.promise();
    Buffer body = Buffer.buffer();
    long timer =
        vertx.setTimer(
            TimeUnit.SECONDS.toMillis(UPLOAD_SECONDS), id -> read.tryFail(bodyTimeout()));
    gone()
        .onSuccess(
            closed -> read.tryFail(new StatusException(400, "The client has disconnected.")));
    request
        .handler(
            chunk -> {
              if (read.future().isComplete()) {
                return;
              }
              try {
                if (body.length() + chunk.length() > limit) {
                  throw tooLarge;
                }
                reserve.accept(body.length() + chunk.length());
                body.appendBuffer(chunk);
              } catch (StatusException refusal) {
                read.tryFail(refusal);
              }
            })
        .endHandler(end -> read.tryComplete(body))
        .resume();
    return read.future().andThen(result -> vertx.cancelTimer(timer));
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

  /** Closing at once could reset the connection before the client has read the answer. */
  void discardBody() {
    if (!request.isEnded()) {
      request.handler(discarded -> {}).resume();
      if (length() != 0) {
        vertx.setTimer(
            LINGER_MILLIS,
            id -> {
              if (!request.isEnded()) {
                Channels.abort(Channels.of(request.connection()));
              }
            });
      }
    }
  }
}
