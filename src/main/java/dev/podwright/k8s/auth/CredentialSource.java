package dev.podwright.k8s.auth;

import dev.podwright.base.text.BadInputException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One kubeconfig context: where its API server is, and credentials that are renewed when they
 * expire or are refused. It stays with that context, whatever {@code kubectl config use-context}
 * does.
 */
public final class CredentialSource {
  /** The pause after a renewal that failed, or that gave credentials which are about to expire. */
  static final Duration RETRY_AFTER = Duration.ofSeconds(1);

  private final WorkerExecutor worker;
  private final Endpoint endpoint;
  private final String namespace;
  private final Supplier<Kubeconfig> reload;
  private final Function<Kubeconfig, Credentials> read;
  private final boolean anonymous;
  private volatile Credentials latest;
  private Future<Credentials> renewal;
  private Instant renewAt;

  CredentialSource(
      Vertx vertx, KubeconfigLoader loader, ClusterSelection selection, boolean anonymous) {
    Kubeconfig first = loader.load(selection.kubeconfig(), selection.context());
    this.endpoint = first.endpoint();
    this.namespace = first.namespace();
    this.reload = () -> loader.reload(selection.kubeconfig(), first);
    this.read =
        anonymous ? CredentialReader::anonymous : new CredentialReader(vertx, selection)::read;
    this.anonymous = anonymous;
    this.latest = read.apply(first);
    this.renewal = Future.succeededFuture(latest);
    this.renewAt = latest.renewAt();
    // Vert.x's own workers report a task that takes a minute, as signing in with a browser may.
    this.worker = vertx.createSharedWorkerExecutor("kube-credentials", 1, 1, TimeUnit.HOURS);
  }

  /**
   * With the credentials of the kubeconfig's user. It may wait for a credential plugin.
   *
   * @throws BadInputException when the kubeconfig cannot be used
   */
  public static CredentialSource ofUser(Vertx vertx, ClusterSelection selection) {
    return new CredentialSource(vertx, KubeconfigLoader.ofThisProcess(), selection, false);
  }

  /** With the server's address and CA only. */
  public static CredentialSource anonymous(Vertx vertx, ClusterSelection selection) {
    return new CredentialSource(vertx, KubeconfigLoader.ofThisProcess(), selection, true);
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** The namespace of the context or of this pod. Empty when the context names none. */
  public String namespace() {
    return namespace;
  }

  /** Credentials that are not due for renewal. All who find them due wait for one renewal. */
  public synchronized Future<Credentials> fresh() {
    if (Instant.now().isAfter(renewAt)) {
      renewAt = Instant.MAX;
      renewal = worker.executeBlocking(this::renew, false);
    }
    return renewal;
  }

  /** The last that were read, for a caller that cannot wait. It starts a renewal that is due. */
  public Credentials latest() {
    fresh();
    return latest;
  }

  /** Reports that the API server answered these with 401. Returns whether a renewal may help. */
  public synchronized boolean reject(Credentials refused) {
    if (!anonymous && refused.equals(renewal.result())) {
      renewAt = Instant.MIN;
    }
    return !anonymous;
  }

  private Credentials renew() {
    try {
      Kubeconfig config = reload.get();
      // The new credentials would be those of another cluster.
      if (!config.endpoint().server().equals(endpoint.server())) {
        throw config.cluster().problem("server", "has changed. Start Podwright again.");
      }
      latest = read.apply(config);
      scheduleRenewal(latest.renewAt());
      return latest;
    } catch (RuntimeException e) {
      scheduleRenewal(Instant.now().plus(RETRY_AFTER));
      throw e;
    }
  }

  private synchronized void scheduleRenewal(Instant time) {
    renewAt = time;
  }
}
