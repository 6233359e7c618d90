package dev.podwright.k8s.client;

import dev.podwright.base.text.Text;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfigBuilder;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** Lets one replica at a time do the controller's work, by a Lease. */
public final class Leadership {
  private static final Duration LEASE = Duration.ofSeconds(15);
  private static final Duration RENEW_WITHIN = Duration.ofSeconds(10);
  private static final Duration RETRY = Duration.ofSeconds(2);

  private final LeaderElector elector;
  private final CompletableFuture<String> loss = new CompletableFuture<>();
  private volatile boolean resigned;

  /** Starts to compete for the Lease. */
  public Leadership(
      Cluster cluster, String namespace, String name, String identity, Runnable whenElected) {
    elector =
        cluster
            .client()
            .leaderElector()
            .withConfig(
                new LeaderElectionConfigBuilder()
                    .withName(name)
                    .withLock(new Lock(namespace, name, identity))
                    .withLeaseDuration(LEASE)
                    .withRenewDeadline(RENEW_WITHIN)
                    .withRetryPeriod(RETRY)
                    .withLeaderCallbacks(new LeaderCallbacks(whenElected, () -> {}, leader -> {}))
                    .build())
            .build();
    CompletableFuture<?> term = elector.start();
    var unused =
        term.whenComplete(
            (ended, error) -> {
              if (!resigned) {
                loss.complete(error == null ? "it could not be renewed" : Text.reason(error));
              }
            });
  }

  /** Waits until the lease is lost, after which this replica must stop writing. Says why. */
  public String awaitLoss() {
    return loss.join();
  }

  /**
   * Gives the lease up, so that another replica need not wait for it to run out. The process must
   * end now.
   */
  public void resign() {
    resigned = true;
    try {
      elector.release();
    } catch (KubernetesClientException e) {
      // The Lease then expires by itself.
    }
  }

  private final class Lock extends LeaseLock {
    Lock(String namespace, String name, String identity) {
      super(namespace, name, identity);
    }

    /** Ends the elector here, because one that is cancelled can still renew once more. */
    @Override
    public synchronized void update(KubernetesClient client, LeaderElectionRecord record) {
      if (resigned && identity().equals(record.getHolderIdentity())) {
        throw new CancellationException("this replica has resigned");
      }
      super.update(client, record);
    }

    /** The chart's Lease starts out empty, which fabric8 cannot read. */
    @Override
    protected LeaderElectionRecord toRecord(Lease lease) {
      ZonedDateTime never = Instant.EPOCH.atZone(ZoneOffset.UTC);
      return lease.getSpec() == null || lease.getSpec().getLeaseDurationSeconds() == null
          ? new LeaderElectionRecord("", LEASE, never, never, 0)
          : super.toRecord(lease);
    }
  }
}
