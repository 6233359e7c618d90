package dev.podwright.proxy;

import dev.podwright.server.Connections;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.NetSocket;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Streams a request and its answer through as they come, for as long as both sides stay.
 *
 * @param onConnect gets the connection to the API server
 */
record PassThrough(
    ApiServerClient apiServer,
    ClientExchange exchange,
    Caller caller,
    Consumer<HttpConnection> onConnect) {
  /** Completes when the exchange is over. */
  Future<Void> run() {
    return attempt(true).mapEmpty();
  }

  private Future<?> attempt(boolean first) {
    HttpServerRequest request = exchange.request;
    MultiMap headers = ProxyHeaders.endToEnd(request.headers());
    Optional<String> upgrade =
        ProxyHeaders.upgrade(request.headers())
            .filter(protocol -> exchange.length() == 0 && request.method().equals(HttpMethod.GET));
    if (upgrade.isPresent()) {
      headers.set(HttpHeaders.CONNECTION, "Upgrade").set(HttpHeaders.UPGRADE, upgrade.get());
      if (exchange.method().equals(HttpMethod.POST)) {
        headers.set(UpgradeByPost.MARK, "true");
      }
    }
    if (exchange.length() < 0) {
      headers.remove(HttpHeaders.CONTENT_LENGTH);
    }
    return apiServer
        .open(
            caller,
            upgrade.isPresent() ? HttpMethod.GET : exchange.method(),
            request.uri(),
            headers)
        .compose(
            opened -> {
              HttpClientRequest sent = opened.request();
              onConnect.accept(sent.connection());
              exchange.gone().onSuccess(closed -> sent.reset());
              return (upgrade.isPresent() ? sent.connect() : send(sent))
                  .compose(
                      response -> {
                        // A streamed body cannot be sent again. The renewed credentials then serve
                        // the client's next request.
                        if (apiServer.shouldRetry(opened, response)
                            && first
                            && exchange.length() == 0) {
                          response.exceptionHandler(Connections::logFailure);
                          sent.connection().close();
                          return attempt(false).<Void>mapEmpty();
                        }
                        if (upgrade.isPresent() && response.statusCode() == 101) {
                          return tunnel(response);
                        }
                        return answer(response)
                            .andThen(
                                done -> {
                                  if (upgrade.isPresent()) {
                                    sent.connection().close();
                                  }
                                });
                      });
            })
        .recover(error -> Future.failedFuture(apiServer.unreachable(error)));
  }

  private Future<HttpClientResponse> send(HttpClientRequest sent) {
    if (exchange.length() == 0) {
      exchange.discardBody();
      return sent.send();
    }
    exchange.refuseIfBodyStalls();
    // A body that breaks off must not look complete.
    exchange
        .request
        .pipe()
        .endOnFailure(false)
        .to(sent.setChunked(exchange.length() < 0))
        .onFailure(error -> sent.reset());
    return sent.response();
  }

  private Future<Void> answer(HttpClientResponse from) {
    HttpServerResponse to = exchange.response.setStatusCode(from.statusCode());
    to.headers().setAll(ProxyHeaders.endToEnd(from.headers()));
    boolean bodiless =
        exchange.method().equals(HttpMethod.HEAD)
            || from.statusCode() == 204
            || from.statusCode() == 304;
    if (!bodiless && !to.headers().contains(HttpHeaders.CONTENT_LENGTH)) {
      // A client takes its watch to be open only when it has the response headers.
      to.setChunked(true).writeHead();
    }
    return from.pipe()
        .endOnFailure(false)
        .to(to)
        .onSuccess(done -> exchange.discardBody())
        .onFailure(error -> from.request().reset());
  }

  private Future<Void> tunnel(HttpClientResponse from) {
    NetSocket server = from.netSocket().pause();
    exchange.response.headers().setAll(from.headers());
    exchange.discardBody();
    return exchange
        .request
        .toNetSocket()
        .compose(
            client ->
                Future.join(client.pipeTo(server), server.pipeTo(client))
                    .<Void>mapEmpty()
                    .otherwiseEmpty()
                    .andThen(done -> client.close()))
        .andThen(done -> server.close());
  }
}
