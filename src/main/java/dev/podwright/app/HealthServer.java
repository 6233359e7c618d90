package dev.podwright.app;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.util.Optional;
import java.util.function.Supplier;

/** Serves {@code /healthz}, {@code /readyz} and {@code /metrics} over plain HTTP. */
public record HealthServer(String host, int port) {

  /** Starts listening, and returns the port. Adds the JVM's memory to the metrics. */
  public int serve(
      Vertx vertx, Supplier<Optional<String>> whyUnready, PrometheusMeterRegistry metrics) {
    new JvmMemoryMetrics().bindTo(metrics);
    Future<Integer> listening =
        vertx
            .createHttpServer(new HttpServerOptions().setIdleTimeout(120))
            .requestHandler(request -> handle(request, whyUnready, metrics::scrape))
            .listen(port, host)
            .map(HttpServer::actualPort);
    return Runtimes.awaitListening(listening, host + ":" + port, "--host or --health-port");
  }

  private static void handle(
      HttpServerRequest request, Supplier<Optional<String>> whyUnready, Supplier<String> metrics) {
    switch (requireNonNullElse(request.path(), "")) {
      case "/healthz" -> send(request, 200, "ok\n");
      case "/readyz" -> {
        Optional<String> why = whyUnready.get();
        send(request, why.isPresent() ? 503 : 200, why.orElse("ok") + "\n");
      }
      case "/metrics" -> send(request, 200, metrics.get());
      default -> send(request, 404, "Try /healthz, /readyz or /metrics.\n");
    }
  }

  private static void send(HttpServerRequest request, int status, String body) {
    request
        .response()
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
        .end(body);
  }
}
