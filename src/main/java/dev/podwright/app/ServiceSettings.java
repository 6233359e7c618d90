package dev.podwright.app;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The settings of a server that runs behind a Service. */
public record ServiceSettings(String host, int port, int healthPort, Duration shutdownDelay) {
  public HealthServer health() {
    return new HealthServer(host, healthPort);
  }

  /** Waits for a server to listen on this address, and returns its port. */
  public int awaitListening(Future<Integer> listening) {
    return Runtimes.awaitListening(listening, host + ":" + port, "--host or --port");
  }

  /** Kubernetes removes a pod's endpoint some time after SIGTERM, and calls arrive until then. */
  public void waitForCallersToLeave() throws InterruptedException {
    TimeUnit.MILLISECONDS.sleep(shutdownDelay.toMillis());
  }
}
