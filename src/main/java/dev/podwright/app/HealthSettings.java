package dev.podwright.app;

import dev.podwright.server.HealthServer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import java.util.Optional;
import java.util.function.Supplier;

/** Where a server answers /healthz, /readyz and /metrics. */
public record HealthSettings(String host, int port) {
  /** Starts listening, and returns the port. Adds the JVM's memory to the metrics. */
  public int serve(
      Vertx vertx, Supplier<Optional<String>> whyUnready, PrometheusMeterRegistry metrics) {
    new JvmMemoryMetrics().bindTo(metrics);
    return Runtimes.awaitListening(
        new HealthServer(whyUnready, metrics::scrape).listen(vertx, host, port),
        host + ":" + port,
        "--host or --health-port");
  }
}
