package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.PodField;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * Keeps default ports from taking a name or a host port that is taken, and the host's network from
 * a pod whose ports rule it out.
 */
final class PortConflicts {
  private final PodFieldIndex pod;
  private final Set<List<String>> names = new HashSet<>();
  private final Set<List<String>> hostPorts = new HashSet<>();
  private final Set<List<String>> containerPorts = new HashSet<>();
  private boolean suitsHostNetwork = true;

  PortConflicts(PodFieldIndex pod) {
    this.pod = pod;
    pod.containers()
        .forEach(
            container ->
                container.path("ports").forEach(port -> add(Json.text(container, "name"), port)));
  }

  void add(String container, JsonNode port) {
    names.add(List.of(container, Json.text(port, "name")));
    hostPorts.add(number(port, "hostPort"));
    suitsHostNetwork &= containerPorts.add(number(port, "containerPort")) && isSameOnHost(port);
  }

  Optional<Conflict> of(PodField field, JsonNode value, String container) {
    return VolumeConflicts.isItemOf("ports", field)
        ? ofPort(container, value)
        : Conflict.breaksIf(
            PodValues.isSpecField("hostNetwork", field)
                && value.booleanValue(false)
                && !suitsHostNetwork,
            "it does not go with the pod's ports");
  }

  private Optional<Conflict> ofPort(String container, JsonNode port) {
    String name = Json.text(port, "name");
    boolean onHost = pod.pod().path("spec").path("hostNetwork").booleanValue(false);
    return Conflict.first(
        Conflict.breaksIf(
            !name.isEmpty() && names.contains(List.of(container, name)),
            "the container has another port named " + Text.quote(name)),
        Conflict.breaksIf(
            onHost
                ? !isSameOnHost(port) || containerPorts.contains(number(port, "containerPort"))
                : port.path("hostPort").intValue(0) != 0
                    && hostPorts.contains(number(port, "hostPort")),
            "it does not go with the ports that the pod has on the host"));
  }

  private static boolean isSameOnHost(JsonNode port) {
    int onHost = port.path("hostPort").intValue(0);
    return onHost == 0 || onHost == port.path("containerPort").intValue(0);
  }

  private static List<String> number(JsonNode port, String field) {
    return List.of(
        Integer.toString(port.path(field).intValue(0)),
        Json.text(port, "protocol").isEmpty() ? "TCP" : Json.text(port, "protocol"));
  }
}
