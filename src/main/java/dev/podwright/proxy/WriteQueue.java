package dev.podwright.proxy;

import dev.podwright.base.text.Text;
import dev.podwright.kube.Cluster;
import dev.podwright.kube.Permission;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.node.ObjectNode;

/** Lets in as many writes of workloads as memory allows, and gives each a thread. */
final class WriteQueue {
  /** The API server's own limit. */
  static final int MAX_BODY_BYTES = 3 << 20;

  /** For all bodies together. Their trees take many times as much. */
  private static final int MAX_PENDING_BYTES = 4 * MAX_BODY_BYTES;

  private static final int LEAST_BYTES = 32 << 10;
  private static final int THREADS = 16;

  private final Upstream upstream;
  private final Access access;
  private final Reviewing reviews;
  private final Records records;
  private final WorkerExecutor workers;
  private final Semaphore room = new Semaphore(MAX_PENDING_BYTES);

  WriteQueue(Vertx vertx, Upstream upstream, Access access, Reviewing reviews) {
    this.upstream = upstream;
    this.access = access;
    this.reviews = reviews;
    this.records = new Records(upstream, reviews);
    this.workers = vertx.createSharedWorkerExecutor("proxy-writes", THREADS, 1, TimeUnit.HOURS);
    flushSoon(vertx);
  }

  private void flushSoon(Vertx vertx) {
    vertx.setTimer(
        1000,
        id ->
            workers
                .executeBlocking(Executors.callable(records::flush), false)
                .onSuccess(done -> flushSoon(vertx)));
  }

  /** Writes the Events that are still waiting. */
  Future<?> flush() {
    return workers
        .executeBlocking(Executors.callable(records::flush), false)
        .timeout(3, TimeUnit.SECONDS)
        .otherwiseEmpty();
  }

  Future<Void> submit(Exchange exchange, Caller caller, Target target) {
    Format format = Format.of(exchange.method(), exchange.request.headers());
    int weight =
        exchange.length() < 0
            ? MAX_BODY_BYTES
            : (int) Math.min(MAX_BODY_BYTES, Math.max(LEAST_BYTES, exchange.length()));
    return authorise(exchange, caller, target)
        .compose(
            allowed -> {
              if (!room.tryAcquire(weight)) {
                throw new Refusal(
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
                                      new Write(upstream, exchange, caller, target, format, body)),
                              false))
                  .andThen(done -> room.release(weight));
            })
        .onSuccess(exchange::send)
        .mapEmpty();
  }

  /** A stranger must not learn the policies, nor have the proxy contact a registry. */
  private Future<Void> authorise(Exchange exchange, Caller caller, Target target) {
    if (!access.isShared()) {
      return Future.succeededFuture();
    }
    String verb =
        Map.of("POST", "create", "PUT", "update").getOrDefault(exchange.method().name(), "patch");
    ObjectNode question =
        new Permission(
                verb,
                target.resource().group(),
                target.resource().plural(),
                target.subresource(),
                target.namespace(),
                target.name())
            .review(Permission.SELF_REVIEWS);
    return Future.fromCompletionStage(
            upstream.call(
                caller,
                HttpMethod.POST,
                "/" + Cluster.path(Permission.SELF_REVIEWS, ""),
                HttpHeaders.headers().set(HttpHeaders.CONTENT_TYPE, Format.JSON.type),
                Buffer.buffer(question.toString())),
            Vertx.currentContext())
        .compose(
            reply ->
                Permission.isGranted(reply.object())
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                        new Refusal(
                            403,
                            "The cluster does not let you "
                                + verb
                                + " "
                                + target.plural()
                                + " in namespace "
                                + Text.quote(target.namespace())
                                + ". Check with `kubectl auth can-i`.")));
  }

  private Reply answer(Write write) {
    var judge = new Judge(write, reviews);
    Reply reply;
    try {
      reply = new Rewrite(write, judge).run();
    } catch (RuntimeException e) {
      reply = ProxyServer.replyTo(e);
    }
    records.add(write, judge);
    for (String warning : judge.warnings()) {
      reply.headers().add("Warning", Headers.warning(warning));
    }
    return reply;
  }
}
