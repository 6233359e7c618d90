package dev.podwright.cli;

import dev.podwright.app.Runtimes;
import dev.podwright.kube.Cluster;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which cluster, as kubectl's own flags say it. */
final class ClusterOptions {
  @Option(
      names = "--kubeconfig",
      paramLabel = "FILE",
      description = "The cluster. Default: as kubectl finds it.")
  private @Nullable Path kubeconfig;

  @Option(
      names = "--context",
      paramLabel = "NAME",
      description = "The kubeconfig's context. Default: the current one.")
  private @Nullable String context;

  Optional<Path> kubeconfig() {
    return Optional.ofNullable(kubeconfig);
  }

  Optional<String> context() {
    return Optional.ofNullable(context);
  }

  Cluster connect(Vertx vertx) {
    return Cluster.connect(vertx, kubeconfig(), context());
  }

  Cluster connectToWatch(Vertx vertx) {
    return Cluster.connectToWatch(vertx, kubeconfig(), context());
  }

  /** Runs a command's work, and closes the connection. */
  <T> T with(BiFunction<Vertx, Cluster, T> work) {
    Vertx vertx = Runtimes.vertx();
    try (Cluster cluster = connect(vertx)) {
      return work.apply(vertx, cluster);
    } finally {
      vertx.close();
    }
  }
}
