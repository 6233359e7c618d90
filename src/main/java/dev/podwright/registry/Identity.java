package dev.podwright.registry;

import java.util.List;
import java.util.Map;

/** How Podwright gets short-lived credentials of its own for a registry. */
public sealed interface Identity {
  /**
   * Azure workload identity.
   *
   * @param environment has the variables that Azure's webhook gives the pod
   */
  record AzureWorkload(Map<String, String> environment) implements Identity {
    @Override
    public String toString() {
      return "AzureWorkload";
    }
  }

  /**
   * A program that speaks the kubelet's credential-provider protocol.
   *
   * @param environment is added to Podwright's own
   */
  record Provider(List<String> command, Map<String, String> environment) implements Identity {
    @Override
    public String toString() {
      return "Provider[" + command.get(0) + "]";
    }
  }
}
