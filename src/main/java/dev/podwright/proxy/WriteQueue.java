package dev.podwright.proxy;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Accepts as many writes of workloads as memory allows, and gives each a thread. */
final class WriteQueue {
  /** The API server's own limit. */
  static final int MAX_BODY_BYTES = 3 << 20;

  /** For all bodies together. Parsed, they take many times as much. */
  private static final int MAX_PENDING_BYTES = 4 * MAX_BODY_BYTES;

  private static final int MIN_CHARGED_BYTES = 32 << 10;
  private static final int THREADS = 16;

  private final ApiServerClient apiServer;
  private final CallerAuthenticator authenticator;
  private final ReviewContext reviews;
  private final VerdictReporter reporter;
  private final WorkerExecutor workers;
  private final Semaphore room = new Semaphore(MAX_PENDING_BYTES);

  WriteQueue(
      Vertx vertx,
      ApiServerClient apiServer,
      CallerAuthenticator authenticator,
      ReviewContext reviews) {
    this.apiServer = apiServer;
    this.authenticator = authenticator;
    this.reviews = reviews;
    this.reporter = new VerdictReporter(apiServer, reviews);
    this.workers = vertx.createSharedWorkerExecutor("proxy-writes", THREADS, 1, TimeUnit.HOURS);
    flushSoon(vertx);
  }

  private void flushSoon(Vertx vertx) {
    vertx.setTimer(
        1000,
        id ->
            workers
                .executeBlocking(Executors.callable(reporter::flush), false)
                .onSuccess(done -> flushSoon(vertx)));
  }

  /** Writes the Events that are still waiting. */
  Future<?> flush() {
    return workers
        .executeBlocking(Executors.callable(reporter::flush), false)
        .timeout(3, TimeUnit.SECONDS)
        .otherwiseEmpty();
  }

  Future<Void> submit(ClientExchange exchange, Caller caller, WorkloadAddress target) {
    ContentType format = ContentType.of(exchange.method(), exchange.request.headers());
    int weight =
        exchange.length() < 0
            ? MAX_BODY_BYTES
            : (int) Math.min(MAX_BODY_BYTES, Math.max(MIN_CHARGED_BYTES, exchange.length()));
    Future<Void> authorized =
        authenticator.isShared()
            ? new WriteAuthorizer(apiServer).check(exchange, caller, target)
            : Future.succeededFuture();
    return authorized
        .compose(
            allowed -> {
              if (!room.tryAcquire(weight)) {
                throw new StatusException(
                    429,
                    "Podwright's proxy is reviewing as many workloads as it can hold. Try again shortly.");
              }
              return exchange
                  .body(MAX_BODY_BYTES)
                  .compose(
                      body ->
                          workers.executeBlocking(
                              () ->
                                  answer(
                                      new WorkloadWrite(
                                          apiServer, exchange, caller, target, format, body)),
                              false))
                  .andThen(done -> room.release(weight));
            })
        .onSuccess(exchange::send)
        .mapEmpty();
  }

  private BufferedResponse answer(WorkloadWrite write) {
    var reviewer = new WriteReviewer(write, reviews);
    BufferedResponse reply;
    try {
      reply = new WriteAdmission(write, reviewer).run();
    } catch (RuntimeException e) {
      reply = ErrorResponses.of(e);
    }
    reporter.add(write, reviewer);
    for (String warning : reviewer.warnings()) {
      reply.headers().add("Warning", ProxyHeaders.warning(warning));
    }
    return reply;
  }
}
