package dev.podwright.proxy;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Meta;
import dev.podwright.webhook.DenialCauses;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKind;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads, from the API server's answers, what Podwright's webhook in that cluster did. */
final class ClusterWebhook {
  private ClusterWebhook() {}

  /** Empty unless the answer is a denial by the webhook. */
  static List<Finding> denials(BufferedResponse reply) {
    return reply.status() == 403 ? DenialCauses.read(reply.json()) : List.of();
  }

  /**
   * A warning for each hook and set of defaults that the proxy applied, and that the pods will not
   * have. The webhook takes out whatever the cluster's own policies do not ask for.
   *
   * @param reply to the write, which succeeded
   */
  static List<Finding> removals(WorkloadWrite write, ObjectNode admitted, BufferedResponse reply) {
    WorkloadKind kind = write.target().kind();
    for (PodTemplate template : kind.templates(admitted)) {
      List<String> applied = hooksAndDefaults(template.annotation(Annotations.MUTATED_BY));
      if (!applied.isEmpty()) {
        // The webhook changes a Pod or a Job itself. For any other kind it changes only the pods.
        return (kind.immutable() ? mutatedBy(kind.kind(), reply) : Optional.<String>empty())
            .or(() -> mutatedBy("Pod", write.dryRunPod(podOf(template))))
            .map(kept -> warnOfMissing(applied, hooksAndDefaults(kept)))
            .orElse(List.of());
      }
    }
    return List.of();
  }

  private static List<String> hooksAndDefaults(String mutatedBy) {
    return Stream.of(mutatedBy.split(",", -1))
        .filter(id -> id.startsWith("StartupHook/") || id.startsWith("PodDefaults/"))
        .toList();
  }

  /** Empty when the answer is not the Pod or Job in JSON or protobuf, but a Status or a Table. */
  private static Optional<String> mutatedBy(String kind, BufferedResponse reply) {
    if (ContentType.PROTOBUF.type.equals(reply.headers().get(HttpHeaders.CONTENT_TYPE))) {
      return Optional.of(Protobuf.of(reply.body()))
          .filter(object -> object.kind().equals(kind))
          .map(object -> object.podAnnotation(Annotations.MUTATED_BY));
    }
    return Optional.<JsonNode>of(reply.json())
        .filter(object -> Json.text(object, "kind").equals(kind))
        .map(object -> kind.equals("Job") ? object.at("/spec/template") : object)
        .map(pod -> Meta.annotation(pod, Annotations.MUTATED_BY));
  }

  private static List<Finding> warnOfMissing(List<String> applied, List<String> kept) {
    return applied.stream()
        .filter(id -> !kept.contains(id))
        .map(
            id ->
                Finding.warning(Finding.Reason.NO_EFFECT, id)
                    .saying(
                        "the proxy applied this policy, but the cluster's Podwright webhook removes it from the pods",
                        "Ask your platform team to add the policy to the cluster."))
        .toList();
  }

  private static ObjectNode podOf(PodTemplate template) {
    ObjectNode pod = Json.object().put("apiVersion", "v1").put("kind", "Pod");
    pod.setAll(template.node().deepCopy().retain("metadata", "spec"));
    Edits.objectAt(pod, "metadata")
        .retain("labels", "annotations")
        .put("generateName", "podwright-");
    // A StatefulSet or an operator adds the volumes that its template only mounts.
    for (JsonNode mounts : template.spec().findValues("volumeMounts")) {
      for (JsonNode mount : mounts) {
        String name = Json.text(mount, "name");
        if (!pod.at("/spec/volumes").findValuesAsString("name").contains(name)) {
          pod.withArray("/spec/volumes").addObject().put("name", name).putObject("emptyDir");
        }
      }
    }
    return pod;
  }
}
