package dev.podwright.k8s.auth;

import java.nio.file.Path;
import java.util.Optional;

/**
 * Which cluster to use and as whom, as kubectl's own flags say it.
 *
 * @param kubeconfig empty for KUBECONFIG, then {@code ~/.kube/config}, then the pod's service
 *     account
 * @param context empty for the current one
 * @param impersonation each field that is set replaces the kubeconfig's
 */
public record ClusterSelection(
    Optional<Path> kubeconfig, Optional<String> context, Impersonation impersonation) {
  public ClusterSelection(Optional<Path> kubeconfig) {
    this(kubeconfig, Optional.empty(), Impersonation.NONE);
  }
}
