package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.PodField;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/**
 * Fields that Kubernetes does not accept together, and those by which a default would override what
 * the submitter chose in another place.
 */
final class FieldConflicts {
  /**
   * Each pair is two settings, as a path within a container or the pod's spec and a value, that
   * rule each other out.
   */
  private static final List<List<String>> EXCLUSIVE =
      List.of(
          List.of(
              "securityContext.allowPrivilegeEscalation=false", "securityContext.privileged=true"),
          List.of("securityContext.runAsNonRoot=true", "securityContext.runAsUser=0"),
          List.of("shareProcessNamespace=true", "hostPID=true"),
          List.of("hostUsers=false", "hostNetwork=true"),
          List.of("hostUsers=false", "hostPID=true"),
          List.of("hostUsers=false", "hostIPC=true"));

  private static final Set<String> LINUX_ONLY =
      Set.of("hostPID", "hostIPC", "hostUsers", "shareProcessNamespace");
  private static final Set<String> SECURITY_ON_WINDOWS = Set.of("windowsOptions", "runAsNonRoot");
  private static final Set<String> ONLY_IN_SIDECARS =
      Set.of("livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "resizePolicy");

  private final PodTemplate template;
  private final JsonNode spec;
  private final JsonNode ownSecurityContext;
  private final Set<String> ownAffinityKeys;
  private final Set<String> ownSelectorKeys;

  /** Make it before any default is set. */
  FieldConflicts(PodTemplate template) {
    this.template = template;
    this.spec = template.spec();
    this.ownSecurityContext = spec.path("securityContext").deepCopy();
    this.ownAffinityKeys =
        Set.copyOf(
            spec.at("/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution")
                .findValuesAsString("key"));
    this.ownSelectorKeys = Set.copyOf(spec.path("nodeSelector").propertyNames());
  }

  /** {@code holder} is the container that the field lies in, or else the pod's spec. */
  Optional<Conflict> of(PodField field, JsonNode value, JsonNode holder) {
    boolean inContainer = field.container().isPresent();
    List<String> path =
        field.steps().stream().skip(inContainer ? 2 : 1).map(PodField.Step::field).toList();
    String setting = String.join(".", path) + "=" + (value.isValueNode() ? value.toString() : "");
    return exclusive(setting, holder)
        .or(() -> operatingSystem(path, inContainer))
        .or(
            () ->
                inContainer
                    ? inContainer(field, path, setting, value, holder)
                    : inSpec(path, setting, value));
  }

  private static Optional<Conflict> exclusive(String setting, JsonNode holder) {
    return EXCLUSIVE.stream()
        .filter(pair -> pair.contains(setting))
        .map(pair -> pair.get(1 - pair.indexOf(setting)))
        .filter(other -> has(holder, other))
        .findFirst()
        .map(other -> new Conflict("it does not go with " + other.replace("=", ": "), true));
  }

  private static boolean has(JsonNode holder, String setting) {
    String[] sides = setting.split("=", 2);
    return holder.at("/" + sides[0].replace('.', '/')).toString().equals(sides[1]);
  }

  private Optional<Conflict> operatingSystem(List<String> path, boolean inContainer) {
    String system = Json.text(spec, "os", "name");
    return Conflict.breaksIf(
        isRuledOut(system, path.get(0), path.size() > 1 ? path.get(1) : "", inContainer),
        "the pod's os is " + system);
  }

  private static boolean isRuledOut(
      String system, String field, String subfield, boolean inContainer) {
    String security = field.equals("securityContext") ? subfield : "";
    boolean needsLinux =
        security.isEmpty()
            ? LINUX_ONLY.contains(field) || (!inContainer && field.equals("resources"))
            : !SECURITY_ON_WINDOWS.contains(security);
    return system.equals("windows")
        ? needsLinux
        : system.equals("linux") && security.equals("windowsOptions");
  }

  private static boolean hasFieldRuledOut(String system, JsonNode holder, boolean inContainer) {
    return holder.propertyNames().stream()
            .anyMatch(field -> isRuledOut(system, field, "", inContainer))
        || holder.path("securityContext").propertyNames().stream()
            .anyMatch(field -> isRuledOut(system, "securityContext", field, inContainer));
  }

  private Optional<Conflict> inContainer(
      PodField field, List<String> path, String setting, JsonNode value, JsonNode container) {
    boolean isPlainInit =
        field.steps().get(1).field().equals("initContainers")
            && !Json.text(container, "restartPolicy").equals("Always");
    boolean isSecurity = path.get(0).equals("securityContext") && path.size() > 1;
    boolean meetsOwnPod = isSecurity && !container.path("securityContext").has(path.get(1));
    return Conflict.first(
        Conflict.breaksIf(
            isPlainInit && ONLY_IN_SIDECARS.contains(path.get(0)),
            "an init container can have it only when it is a sidecar"),
        Conflict.breaksIf(
            path.get(0).equals("volumeDevices") && has(spec, "hostUsers=false"),
            "it does not go with hostUsers: false"),
        Conflict.breaksIf(
            (setting.equals("securityContext.allowPrivilegeEscalation=false")
                    && Json.strings(container.at("/securityContext/capabilities/add"))
                        .contains("CAP_SYS_ADMIN"))
                || (path.get(path.size() - 1).equals("add")
                    && Json.strings(value).contains("CAP_SYS_ADMIN")
                    && has(container, "securityContext.allowPrivilegeEscalation=false")),
            "CAP_SYS_ADMIN does not go with allowPrivilegeEscalation: false"),
        Conflict.breaksIf(
            Json.text(value, "mountPropagation").equals("Bidirectional")
                && has(container, "securityContext.privileged=false"),
            "the container is not privileged"),
        Conflict.breaksIf(
            path.get(0).equals("resizePolicy")
                && Json.text(value, "restartPolicy").equals("RestartContainer")
                && Json.text(spec, "restartPolicy").equals("Never"),
            "the pod's restartPolicy is Never"),
        Conflict.breaksIf(
            setting.equals("securityContext.runAsNonRoot=true")
                && !container.path("securityContext").has("runAsUser")
                && has(spec, "securityContext.runAsUser=0"),
            "the pod runs as root"),
        Conflict.overridesIf(
            meetsOwnPod
                && ownSecurityContext.hasNonNull(path.get(1))
                && !ownSecurityContext.get(path.get(1)).equals(value),
            "the pod's own securityContext sets it"));
  }

  private Optional<Conflict> inSpec(List<String> path, String setting, JsonNode value) {
    boolean restarts = !Set.of("Never", "OnFailure").contains(Json.text(spec, "restartPolicy"));
    return Conflict.first(
        Conflict.breaksIf(
            setting.equals("hostNetwork=true") && hasSysctl("net"), "the pod sets network sysctls"),
        Conflict.breaksIf(
            path.get(0).equals("os")
                && (hasFieldRuledOut(Json.text(value), spec, false)
                    || anyContainer(
                        container -> hasFieldRuledOut(Json.text(value), container, true))),
            "the pod has fields for another os"),
        Conflict.breaksIf(
            setting.equals("hostUsers=false")
                && anyContainer(container -> !container.path("volumeDevices").isEmpty()),
            "the pod has a block device"),
        Conflict.breaksIf(
            path.get(path.size() - 1).equals("sysctls")
                && Json.text(value, "name").startsWith("net")
                && has(spec, "hostNetwork=true"),
            "the pod uses the host's network"),
        Conflict.breaksIf(
            path.get(0).equals("activeDeadlineSeconds") && restarts && !template.prefix().isEmpty(),
            "a workload whose pods restart cannot have it"),
        Conflict.breaksIf(
            setting.equals("securityContext.runAsNonRoot=true")
                && anyContainer(
                    container ->
                        has(container, "securityContext.runAsUser=0")
                            && !container.path("securityContext").has("runAsNonRoot")),
            "one of its containers runs as root"),
        Conflict.overridesIf(
            path.size() == 2
                && path.get(0).equals("nodeSelector")
                && ownAffinityKeys.contains(path.get(1)),
            "the pod's own node affinity goes by that label"),
        Conflict.overridesIf(
            path.contains("nodeSelectorTerms")
                && value.findValuesAsString("key").stream().anyMatch(ownSelectorKeys::contains),
            "the pod's own nodeSelector goes by one of its labels"));
  }

  private boolean anyContainer(Predicate<JsonNode> test) {
    return template.allContainers().stream().map(Container::node).anyMatch(test);
  }

  private boolean hasSysctl(String prefix) {
    return spec.at("/securityContext/sysctls")
        .valueStream()
        .anyMatch(sysctl -> Json.text(sysctl, "name").startsWith(prefix));
  }
}
