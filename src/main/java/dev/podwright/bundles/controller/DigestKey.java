package dev.podwright.bundles.controller;

import dev.podwright.api.BundleRef;
import dev.podwright.k8s.Meta;
import tools.jackson.databind.JsonNode;

/**
 * The SourceBundles and pods of one digest in one namespace, which are reconciled together.
 *
 * @param label the digest, as {@link BundleRef#labelValue} shortens it
 */
record DigestKey(String namespace, String label) {
  static DigestKey ofPod(JsonNode pod) {
    return new DigestKey(Meta.namespace(pod).intern(), Meta.label(pod, BundleRef.LABEL).intern());
  }
}
