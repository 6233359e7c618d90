package dev.podwright.k8s;

import tools.jackson.databind.JsonNode;

/**
 * Names one object, and no other that later takes its name.
 *
 * @param namespace empty for an object that is in none
 */
public record ObjectRef(String namespace, String name, String uid) {
  public static ObjectRef of(JsonNode object) {
    return new ObjectRef(Meta.namespace(object).intern(), Meta.name(object), Meta.uid(object));
  }

  @Override
  public String toString() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }
}
