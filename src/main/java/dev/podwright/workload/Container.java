package dev.podwright.workload;

import dev.podwright.base.json.Json;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A live view of one container.
 *
 * @param prefix that of its {@link PodTemplate}
 */
public record Container(ObjectNode node, Role role, String prefix, int index) {
  /** The fields that say what a container runs. */
  public static final List<String> WHAT_IT_RUNS = List.of("image", "command", "args");

  /** Which list of the pod spec it is in. */
  public enum Role {
    INIT("initContainers"),
    REGULAR("containers"),
    DEBUG("ephemeralContainers");

    private final String field;

    Role(String field) {
      this.field = field;
    }

    public String field() {
      return field;
    }
  }

  public String name() {
    return Json.text(node, "name");
  }

  /** Its field path in the workload, for messages. */
  public String path() {
    return prefix + "spec." + role.field() + "[" + index + "]";
  }

  public ImageField image() {
    return new ImageField(node, "image", name(), this::path);
  }

  public boolean hasImageOf(Container other) {
    return image().value().equals(other.image().value());
  }

  public List<String> command() {
    return Json.strings(node.path("command"));
  }

  /** An empty command removes the field. */
  public void setCommand(List<String> command) {
    if (command.equals(command())) {
      return;
    }
    if (command.isEmpty()) {
      node.remove("command");
    } else {
      node.set("command", Json.array(command));
    }
  }

  /** Whether it has exactly this volume mount. */
  public boolean mounts(JsonNode mount) {
    for (JsonNode own : node.path("volumeMounts")) {
      if (mount.equals(own)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Text for an argument or a variable, in which the kubelet would otherwise expand {@code $(NAME)}
   * and {@code $$}.
   */
  public static String escapeVariables(String text) {
    return text.replace("$", "$$");
  }
}
