package dev.podwright.k8s.patch;

import dev.podwright.base.json.Json;
import tools.jackson.databind.node.ObjectNode;

/** One field manager's server-side apply to an object that exists. */
public final class ServerSideApply {
  private final ObjectNode stored;
  private final ManagedFields fields;
  private final ApplyConfigurationEditor editor;

  /** {@code subresource} is empty for the object itself. */
  public ServerSideApply(
      ObjectNode stored, String fieldManager, String subresource, boolean builtInKind) {
    this.stored = stored;
    this.fields = ManagedFields.of(stored, fieldManager, subresource);
    this.editor = new ApplyConfigurationEditor(builtInKind);
  }

  /**
   * The object that applying this configuration would probably store. Only the API server knows for
   * sure, since it has the schema and the defaults.
   */
  public ObjectNode estimate(ObjectNode configuration) {
    return StrategicMergePatch.apply(fields.prune(stored, configuration), configuration);
  }

  /**
   * The configuration, changed so that it gives {@code after} where it gave {@code before}.
   *
   * @param fromStored whether the changes were copied from the stored object. They then hold the
   *     API server's defaults, which are left out, so that the manager does not come to own them
   */
  public ObjectNode withChanges(
      ObjectNode configuration, ObjectNode before, ObjectNode after, boolean fromStored) {
    return editor.edit(configuration, before, after, fromStored ? fields.own() : Json.object());
  }
}
