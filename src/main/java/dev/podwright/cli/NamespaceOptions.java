package dev.podwright.cli;

import dev.podwright.k8s.client.Cluster;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that work in one namespace. */
final class NamespaceOptions {
  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Default: that of the kubeconfig's context.")
  private String namespace = "";

  @Mixin final ClusterOptions cluster = new ClusterOptions();

  String in(Cluster connected) {
    return namespace.isEmpty() ? connected.namespace() : namespace;
  }
}
