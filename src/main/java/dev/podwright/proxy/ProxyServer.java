package dev.podwright.proxy;

import dev.podwright.kube.auth.CredentialSource;
import dev.podwright.tls.ServingKeys;
import dev.podwright.workload.WorkloadKinds;
import io.micrometer.core.instrument.Gauge;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.KeyCertOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes requests over TLS, and sends each to be reviewed or passed through. It runs on one event
 * loop.
 */
public final class ProxyServer {
  /** Watches, followed logs and tunnels. The rest of {@link #MAX_REQUESTS} is kept for others. */
  static final int MAX_STREAMS = 1500;

  static final int MAX_REQUESTS = 2000;

  /** The arguments of {@code kubectl exec} are in the request line. */
  static final int MAX_HEAD_BYTES = 256 << 10;

  static final int CHUNK_BYTES = 64 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(ProxyServer.class);

  private static final Pattern STREAMS = Pattern.compile("[?&](watch|follow)=(?!false|0)|/watch/");

  private final Vertx vertx;
  private final Context context;
  private final CallerAuthenticator authenticator;
  private final WorkloadKinds kinds;
  private final ApiServerClient apiServer;
  private final WriteQueue writes;
  private final HttpServer server;
  private final IdleConnections idle;
  private final AtomicInteger open = new AtomicInteger();

  public ProxyServer(
      Vertx vertx,
      CredentialSource credentials,
      CallerAuthenticator authenticator,
      ServingKeys keys,
      ReviewContext reviews) {
    this.vertx = vertx;
    this.idle = new IdleConnections(vertx);
    this.context = vertx.getOrCreateContext();
    this.authenticator = authenticator;
    this.kinds = reviews.reviewers().kinds();
    this.apiServer = new ApiServerClient(context, credentials);
    this.writes = new WriteQueue(vertx, apiServer, authenticator, reviews);
    this.server =
        vertx
            .createHttpServer(
                new HttpServerOptions()
                    .setSsl(true)
                    .setKeyCertOptions(KeyCertOptions.wrap(keys))
                    .setTcpKeepAlive(true)
                    .setHandle100ContinueAutomatically(true)
                    .setPerMessageWebSocketCompressionSupported(false)
                    .setPerFrameWebSocketCompressionSupported(false)
                    .setMaxInitialLineLength(MAX_HEAD_BYTES)
                    .setMaxHeaderSize(MAX_HEAD_BYTES)
                    .setMaxChunkSize(CHUNK_BYTES))
            .connectionHandler(this::connected)
            .requestHandler(this::handle)
            .exceptionHandler(ProxyServer::connectionFailed);
    Gauge.builder("podwright.proxy.open.requests", open, AtomicInteger::get)
        .description("Requests under way, watches and tunnels among them")
        .register(reviews.metrics());
  }

  /** Port 0 takes a free one. Gives the port that it listens on. */
  public Future<Integer> listen(String host, int port) {
    Promise<Integer> listening = Promise.promise();
    context.runOnContext(
        run -> server.listen(port, host).map(HttpServer::actualPort).onComplete(listening));
    return listening.future();
  }

  /** Stops listening, and gives what is under way this long. Watches never end by themselves. */
  public Future<?> drain(Duration timeout) {
    return server.shutdown(timeout.toMillis(), TimeUnit.MILLISECONDS).eventually(writes::flush);
  }

  /** Clients often disconnect early, so this is logged only for debugging. */
  static void connectionFailed(Throwable error) {
    LOG.debug("A connection failed", error);
  }

  private void connected(HttpConnection connection) {
    UpgradeByPost.install(connection);
    connection
        .exceptionHandler(ProxyServer::connectionFailed)
        .closeHandler(closed -> idle.stopTimer(connection));
    idle.startTimer(connection);
  }

  private void handle(HttpServerRequest request) {
    idle.stopTimer(request.connection());
    var exchange = new ClientExchange(vertx, request);
    // Before the next request of this connection, which stops the timer again.
    exchange.response.bodyEndHandler(
        sent -> {
          if (exchange.response.getStatusCode() != 101) {
            idle.startTimer(request.connection());
          }
        });
    open.incrementAndGet();
    Future.succeededFuture(exchange)
        .compose(this::route)
        .onComplete(
            result -> {
              open.decrementAndGet();
              if (result.failed()) {
                exchange.send(ErrorResponses.of(result.cause()));
              }
            });
  }

  private Future<Void> route(ClientExchange exchange) {
    MultiMap headers = exchange.request.headers();
    Caller caller = authenticator.authenticate(headers);
    ProxyHeaders.refuseOverrides(headers);
    String uri = exchange.request.uri();
    Optional<WorkloadAddress> target = WorkloadAddress.of(exchange.method().name(), uri, kinds);
    int limit =
        headers.contains(HttpHeaders.UPGRADE) || STREAMS.matcher(uri).find()
            ? MAX_STREAMS
            : MAX_REQUESTS;
    if (open.get() > limit) {
      throw new StatusException(
          429, "Podwright's proxy has " + limit + " requests open already. Try again shortly.");
    }
    return target.isPresent()
        ? writes.submit(exchange, caller, target.get())
        : new PassThrough(apiServer, exchange, caller).run().mapEmpty();
  }
}
