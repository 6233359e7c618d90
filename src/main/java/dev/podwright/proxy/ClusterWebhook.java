package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads, from the API server's answers, what Podwright's webhook in that cluster did. */
final class ClusterWebhook {
  private static final Pattern DENIAL =
      Pattern.compile(
          "(?s)admission webhook \"[a-z.-]+\\.podwright\\.dev\" denied the request: (.*)");
  private static final Pattern VIOLATION =
      Pattern.compile("(?m)^(?:- )?([A-Za-z]+(?:/[a-z0-9.-]+)?): (.*?)\\.?$");

  private ClusterWebhook() {}

  /** Empty unless the answer is a denial by the webhook. */
  static List<Finding> denials(BufferedResponse reply) {
    if (reply.status() != 403) {
      return List.of();
    }
    Matcher denial =
        DENIAL.matcher(Json.text(Json.objectOrEmpty(reply.body().toString(UTF_8)), "message"));
    return !denial.find()
        ? List.of()
        : VIOLATION
            .matcher(denial.group(1))
            .results()
            .map(
                line ->
                    Finding.denial(Finding.Reason.VIOLATION, line.group(1)).saying(line.group(2)))
            .toList();
  }

  /**
   * A warning for each hook and set of defaults that the proxy applied, and that the pods will not
   * have. The webhook takes out whatever the cluster's own policies do not ask for.
   *
   * @param reply to the write, which succeeded
   */
  static List<Finding> removals(WorkloadWrite write, ObjectNode admitted, BufferedResponse reply) {
    for (PodTemplate template : write.target.kind().templates(admitted)) {
      List<String> applied =
          Stream.of(template.annotation(Annotations.MUTATED_BY).split(",", -1))
              .filter(id -> id.startsWith("StartupHook/") || id.startsWith("PodDefaults/"))
              .toList();
      if (!applied.isEmpty()) {
        // The webhook leaves other kinds' templates alone, and changes their pods.
        BufferedResponse result =
            write.target.kind().immutable() ? reply : write.dryRunPod(podOf(template));
        return result.succeeded() ? missing(applied, result) : List.of();
      }
    }
    return List.of();
  }

  /** The answer may be JSON, YAML or protobuf. All of them hold the annotation's text as it is. */
  private static List<Finding> missing(List<String> applied, BufferedResponse result) {
    String text = result.body().toString(UTF_8);
    // A table or a bare metadata object has no template.
    return text.contains("meta.k8s.io/")
        ? List.of()
        : applied.stream()
            .filter(id -> !text.contains(id))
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
