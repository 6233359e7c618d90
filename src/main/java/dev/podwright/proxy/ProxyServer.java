package dev.podwright.proxy;

import dev.podwright.k8s.auth.CredentialSource;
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

  /** Vert.x queues a number of chunks for each stream, so their size bounds its memory. */
  static final int CHUNK_BYTES = 16 << 10;

  /** The kernel would grow each to megabytes, which count toward a container's memory limit. */
  static final int SHARED_SOCKET_BUFFER_BYTES = 128 << 10;

  private static final Logger LOG = LoggerFactory.getLogger(ProxyServer.class);

  private static final Pattern STREAMS = Pattern.compile("[?&](watch|follow)=(?!false|0)|/watch/");

  private final Vertx vertx;
  private final Context context;
  private final CallerAuthenticator authenticator;
  private final WorkloadKinds kinds;
  private final ApiServerClient apiServer;
  private final WriteQueue writes;
  private final HttpServer server;
  private final ClientConnections connections = new ClientConnections();
  private final Backlog backlog = new Backlog();
  private final CallerNames names;
  private final Shares requests;
  private final Shares streams;
  private final AtomicInteger open = new AtomicInteger();

  public ProxyServer(
      Vertx vertx,
      CredentialSource credentials,
      CallerAuthenticator authenticator,
      ServingKeys keys,
      ReviewContext reviews) {
    this.vertx = vertx;

    this.context = vertx.getOrCreateContext();
    this.authenticator = authenticator;
    this.kinds = reviews.reviewers().kinds();
    this.apiServer = new ApiServerClient(context, credentials, authenticator.isShared());
    this.names = new CallerNames(apiServer);
    this.requests = new Shares(MAX_REQUESTS, authenticator.isShared(), "open requests");
    this.streams =
        new Shares(MAX_STREAMS, authenticator.isShared(), "watches, followed logs and tunnels");
    this.writes = new WriteQueue(vertx, apiServer, authenticator, reviews);
    this.server =
        vertx
            .createHttpServer(
                new HttpServerOptions()
                    .setSsl(true)
                    .setKeyCertOptions(KeyCertOptions.wrap(keys))
                    .setTcpKeepAlive(true)
                    .setSendBufferSize(authenticator.isShared() ? SHARED_SOCKET_BUFFER_BYTES : -1)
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
        run -> {
          vertx.setPeriodic(1000, id -> connections.closeOverdue(System.nanoTime()));
          server.listen(port, host).map(HttpServer::actualPort).onComplete(listening);
        });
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
    Channels.readInChunks(connection);
    connections.opened(connection.exceptionHandler(ProxyServer::connectionFailed));
  }

  private void handle(HttpServerRequest request) {

    var exchange = new ClientExchange(vertx, request);
    // Before the next request of this connection, which lifts the deadline again.
    exchange.response.bodyEndHandler(
        sent -> {
          if (exchange.response.getStatusCode() != 101) {
            connections.answered(request.connection());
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
    boolean isStream = headers.contains(HttpHeaders.UPGRADE) || STREAMS.matcher(uri).find();
    return (authenticator.isShared()
            ? names.of(caller)
            : Future.succeededFuture("the proxy's user"))
        .compose(
            name ->
                requests.holdDuring(
                    name,
                    () -> {
                      connections.serving(exchange.request.connection());
                      backlog.assign(exchange.request.connection(), name);
                      if (target.isPresent()) {
                        return writes.submit(exchange, caller, name, target.get());
                      }
                      var relay =
                          new PassThrough(
                              apiServer,
                              exchange,
                              caller,
                              upstream -> backlog.assign(upstream, name));
                      if (!isStream) {
                        return relay.run();
                      }
                      backlog.refuseStreamIfBehind(name);
                      return streams.holdDuring(name, relay::run);
                    }));
  }
}
