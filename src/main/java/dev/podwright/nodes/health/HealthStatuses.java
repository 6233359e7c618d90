package dev.podwright.nodes.health;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.k8s.reconcile.Attempts;
import dev.podwright.nodes.policy.CompiledNodeHealthPolicy;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.store.PolicyStore;
import java.time.Instant;
import java.util.List;

/** Writes the status of each NodeHealthPolicy. */
final class HealthStatuses {
  private final PolicyCompiler compiler =
      new PolicyCompiler(List.of(CompiledNodeHealthPolicy.TYPE), ScriptSyntax.UNCHECKED);
  private final Cluster cluster;
  private final PolicyStore policies;
  private final UnhealthyNodes unhealthy;
  private final boolean mayEvict;

  HealthStatuses(
      Cluster cluster, PolicyStore policies, UnhealthyNodes unhealthy, boolean mayEvict) {
    this.cluster = cluster;
    this.policies = policies;
    this.unhealthy = unhealthy;
    this.mayEvict = mayEvict;
  }

  /** One that fails does not stop the others. */
  void writeAll() {
    var attempts = new Attempts();
    policies
        .stored(CompiledNodeHealthPolicy.TYPE)
        .forEach(stored -> attempts.run(() -> write(Meta.name(stored.json()))));
    attempts.finish();
  }

  private void write(String policy) {
    Cluster.await(cluster.get(Cluster.path(HealthPolicy.RESOURCE, "", policy)))
        .ifPresent(
            fresh ->
                Statuses.write(
                    cluster,
                    HealthPolicy.RESOURCE,
                    fresh,
                    unhealthy.status(
                        fresh, compiler.compileSaved(fresh).problems(), mayEvict, Instant.now())));
  }
}
