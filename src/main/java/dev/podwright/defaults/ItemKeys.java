package dev.podwright.defaults;

import static java.util.stream.Collectors.joining;

import dev.podwright.k8s.PodField;
import dev.podwright.workload.ContainerPaths;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The keys of lists' items as a node reads them, so that two spellings of one path, address or
 * kernel setting count as one.
 */
final class ItemKeys {
  private static final int IPV6_GROUPS = 8;

  private ItemKeys() {}

  static String of(String list, JsonNode item) {
    return canonical(list, PodField.keyOf(list, item));
  }

  static PodField canonical(PodField field) {
    return new PodField(
        field.steps().stream()
            .map(
                step ->
                    step.key() == null
                        ? step
                        : new PodField.Step(step.field(), canonical(step.field(), step.key())))
            .toList());
  }

  static String canonical(String list, String key) {
    return switch (list) {
      case "volumeMounts", "volumeDevices" -> ContainerPaths.clean(key);
      case "sysctls" -> sysctl(key);
      case "hostAliases" -> address(key);
      default -> key;
    };
  }

  /** When its first separator is a slash, slashes and dots trade places. */
  private static String sysctl(String name) {
    int slash = name.indexOf('/');
    int dot = name.indexOf('.');
    return slash < 0 || (dot >= 0 && dot < slash)
        ? name
        : name.replace('.', '\0').replace('/', '.').replace('\0', '/');
  }

  private static String address(String written) {
    String address = written.toLowerCase(Locale.ROOT).replaceFirst("^::ffff:(?=\\d+\\.)", "");
    String separator = address.contains(":") ? ":" : ".";
    int missing =
        IPV6_GROUPS
            - (int) Stream.of(address.split(":", -1)).filter(group -> !group.isEmpty()).count();
    return Stream.of(
            address.replaceFirst("::", ":" + "0:".repeat(Math.max(0, missing))).split("[:.]", -1))
        .filter(group -> !group.isEmpty())
        .map(group -> group.replaceFirst("^0+(?=.)", ""))
        .collect(joining(separator));
  }
}
