package dev.podwright.k8s.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Edits;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Owner references, labels and placement for the objects that the controllers create. */
public final class ManagedObjects {
  public static final String COMPONENT = "app.kubernetes.io/component";

  private ManagedObjects() {}

  /** Kubernetes deletes it with its owner, even while the controller is down. */
  public static ObjectNode object(
      Resource resource, String name, Resource ownerResource, JsonNode owner) {
    ObjectNode object = resource.newObject();
    ObjectNode metadata = object.putObject("metadata").put("name", name);
    metadata
        .putArray("ownerReferences")
        .addObject()
        .put("apiVersion", ownerResource.apiVersion())
        .put("kind", ownerResource.kind())
        .put("name", Meta.name(owner))
        .put("uid", Meta.uid(owner))
        .put("controller", true);
    return object;
  }

  /** Labels a pod as Podwright's, and keeps a mesh's sidecar out of it. */
  public static void markPod(ObjectNode pod, String component) {
    Meta.setLabel(pod, "app.kubernetes.io/managed-by", "podwright");
    Meta.setLabel(pod, COMPONENT, component);
    Meta.setLabel(pod, "sidecar.istio.io/inject", "false");
    Meta.setAnnotation(pod, "linkerd.io/inject", "disabled");
  }

  /**
   * Uses node affinity, since a kubelet rejects a pod with a nodeName at once when the node is
   * full.
   */
  public static void sendTo(ObjectNode podSpec, String node) {
    Edits.objectAt(Edits.objectAt(podSpec, "affinity"), "nodeAffinity")
        .putObject("requiredDuringSchedulingIgnoredDuringExecution")
        .putArray("nodeSelectorTerms")
        .addObject()
        .putArray("matchFields")
        .addObject()
        .put("key", "metadata.name")
        .put("operator", "In")
        .putArray("values")
        .add(node);
  }

  /** A hash of ten characters, for use in a name. */
  public static String fingerprint(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(26);
  }
}
