package dev.podwright.check.policytest;

import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** The spec of a document of kind PolicyTest. Paths start at the file's folder. */
record TestFile(
    @Required @Size(min = 1, max = 100) List<String> policies,
    @Required @Size(min = 1, max = 1000) List<Case> cases) {
  /** One workload, its surroundings, and what should become of it. */
  record Case(
      @Required String name,
      @Nullable ObjectNode manifest,
      @Nullable String manifestFile,
      @Nullable String namespace,
      @Nullable Map<String, String> namespaceLabels,
      @Nullable String now,
      @Nullable List<ObjectNode> objects,
      @Nullable Map<String, Image> registry,
      @Nullable String kernelLog,
      @Required Expected expect) {}

  /** What the registry says of one image. With {@code error}, it fails. */
  record Image(
      @Nullable String digest,
      @Nullable List<String> entrypoint,
      @Nullable List<String> cmd,
      @Nullable List<String> signedBy,
      @Nullable String endOfLife,
      @Nullable String error) {}

  /** What is left out is not checked. */
  record Expected(
      @Nullable Boolean allowed,
      @Nullable Boolean unchanged,
      @Nullable List<String> denials,
      @Nullable List<String> warnings,
      @Nullable List<String> changedBy,
      @Nullable List<String> images,
      @Nullable ObjectNode contains,
      @Nullable Boolean taints) {}
}
