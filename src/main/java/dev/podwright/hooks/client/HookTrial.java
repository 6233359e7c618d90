package dev.podwright.hooks.client;

import static java.util.stream.Collectors.joining;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.hooks.admission.DraftHook;
import dev.podwright.injection.InitArguments;
import dev.podwright.injection.Injected;
import dev.podwright.injection.ScriptName;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.OwnPod;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.Scheduling;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.runs.follow.Following;
import dev.podwright.runs.follow.Run;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a draft in one pod, which is deleted afterwards. The webhook adds the draft after the saved
 * hooks, so it meets what it would meet once it is saved.
 *
 * @param limits the container's resources, such as a GPU
 * @param user empty for the image's own
 */
public record HookTrial(
    DraftFile draft,
    String image,
    Map<String, String> limits,
    List<String> pullSecrets,
    Optional<Long> user) {
  /** For the image's pull and the saved hooks. */
  private static final int SECONDS_TO_START = 1800;

  /** Prints the pod's output, and returns whether the draft succeeded. */
  public boolean run(Cluster cluster, String namespace, Terminal terminal) {
    var objects = new ObjectClient(cluster);
    JsonNode admitted = objects.dryRun(Resource.PODS, namespace, pod());
    List<ScriptName> planned =
        InitArguments.ofPod(admitted)
            .scriptsOf(Json.text(admitted.at("/spec/containers/0"), "name"));
    if (!planned.contains(DraftHook.NAME)) {
      throw new FailureException(
          "Podwright's webhook does not review namespace "
              + Text.quote(namespace)
              + ", or is of an earlier release, so the draft would not run. Choose another namespace with -n.");
    }
    if (planned.size() > 1) {
      terminal.say(
          planned.stream()
              .filter(script -> !script.equals(DraftHook.NAME))
              .map(ScriptName::inLog)
              .collect(joining(", ", "These saved hooks run before the draft: ", ".")));
    }

    var pod =
        new Run(
            WorkloadKinds.POD,
            (ObjectNode) objects.create(Resource.PODS, namespace, pod(), terminal::warn));
    Consumer<Run> delete = run -> objects.delete(Resource.PODS, ObjectRef.of(run.object()));
    try {
      return new Following(terminal, cluster, WorkloadKinds.STANDARD, "")
          .follow(List.of(pod), delete);
    } finally {
      delete.accept(pod);
    }
  }

  private ObjectNode pod() {
    ObjectNode pod = Resource.PODS.newObject();
    pod.putObject("metadata").put("generateName", "hook-try-");
    Meta.setAnnotation(pod, Annotations.DRAFT_HOOK, DraftHook.annotation(draft.spec()));
    ObjectNode spec =
        pod.putObject("spec")
            .put("restartPolicy", "Never")
            .put("terminationGracePeriodSeconds", 1)
            .put("activeDeadlineSeconds", SECONDS_TO_START + draft.script().timeoutSeconds());
    draft.nodeSelector().forEach(spec.putObject("nodeSelector")::put);
    pullSecrets.forEach(
        name -> Edits.listAt(spec, "imagePullSecrets").addObject().put("name", name));
    ObjectNode container =
        spec.putArray("containers").addObject().put("name", "main").put("image", image);
    container.putArray("command").add(Injected.HOOKS_PATH + "/bin/true");
    limits.forEach(
        (resource, amount) -> {
          container.withObject("/resources/limits").put(resource, amount);
          // Nodes with a device are usually tainted with its name.
          if (resource.contains("/")) {
            Edits.listAt(spec, "tolerations").add(Scheduling.tolerationOf(resource));
          }
        });
    user.ifPresent(
        id -> {
          ObjectNode context =
              OwnPod.containerSecurityContext()
                  .put("runAsUser", id)
                  .without("readOnlyRootFilesystem");
          context.putObject("seccompProfile").put("type", "RuntimeDefault");
          container.set("securityContext", context);
        });
    return pod;
  }
}
