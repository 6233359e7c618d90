package dev.podwright.injection;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import java.util.UUID;
import tools.jackson.databind.node.ObjectNode;

/**
 * A ConfigMap or a Secret that a script finds in a folder.
 *
 * @param object its name, in the pod's namespace
 */
public record ScriptFile(String folder, boolean isSecret, String object, boolean optional) {
  String kind() {
    return isSecret ? "Secret" : "ConfigMap";
  }

  /** Scripts that read the same object share one volume. */
  private String volumeName() {
    return Injected.FILES_VOLUME_PREFIX
        + UUID.nameUUIDFromBytes((kind() + "/" + object).getBytes(UTF_8)).toString().substring(24);
  }

  /**
   * Always optional. The kubelet would otherwise hold the whole pod back, whatever the hook's
   * onFailure says, and without naming the hook. start.sh looks for the files instead.
   */
  ObjectNode volume() {
    ObjectNode volume = Json.object().put("name", volumeName());
    volume
        .putObject(isSecret ? "secret" : "configMap")
        .put(isSecret ? "secretName" : "name", object)
        .put("defaultMode", 0644)
        .put("optional", true);
    return volume;
  }

  ObjectNode mount(ScriptName script) {
    String path = Injected.FILES_PATH + "/" + script.key() + "/" + folder;
    return Injected.mount(volumeName(), path).put("readOnly", true);
  }
}
