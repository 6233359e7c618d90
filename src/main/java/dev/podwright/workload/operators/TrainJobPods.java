package dev.podwright.workload.operators;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.json.JsonSize;
import dev.podwright.workload.Container;
import dev.podwright.workload.FieldTypes;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The pod templates that Kubeflow Trainer would make of a TrainJob and its runtime. They are
 * copies: a change to them changes neither.
 *
 * @param ownFields for the fields that the TrainJob fills, their paths in the TrainJob
 */
public record TrainJobPods(List<PodTemplate> pods, Map<String, String> ownFields) {
  public static final String IMAGE_FIELD = "spec.trainer.image";

  private static final int MAX_COPIED_VALUES = 100_000;
  private static final int MAX_OVERRIDES = 50;

  /** Where the runtime is not known, the trainer's container is all there is to go by. */
  private static final String BARE_RUNTIME =
      """
      {"spec": {"template": {"spec": {"replicatedJobs": [{"name": "node", "template": {
        "metadata": {"labels": {"%s": "trainer"}},
        "spec": {"template": {"spec": {"containers": [{"name": "node"}]}}}}}]}}}}
      """
          .formatted(KubeflowTrainer.STEP_LABEL);

  public static TrainJobPods of(ObjectNode trainJob, Optional<JsonNode> found) {
    JsonNode trainer = trainJob.path("spec").path("trainer");
    FieldTypes.checkMetadata(trainJob);
    if (!Json.isUnset(trainer)) {
      FieldTypes.checkContainer(trainer, "spec.trainer");
    }
    ObjectNode runtime =
        found
            .map(object -> (ObjectNode) object.deepCopy())
            .orElseGet(() -> Json.objectOrEmpty(BARE_RUNTIME));
    long values = JsonSize.of(trainJob.path("spec")).values();
    var made = new TrainJobPods(new ArrayList<>(), new HashMap<>());
    long copied = 0;
    String origin = "spec.runtimeRef[" + KubeflowTrainer.runtimeName(trainJob) + "].";
    for (PodTemplate template : WorkloadKinds.RUNTIME.templates(runtime)) {
      // Each container may get a copy of the TrainJob's fields.
      copied += values * template.spec().path("containers").size();
      if (copied > MAX_COPIED_VALUES) {
        throw new MalformedWorkloadException(
            "spec",
            "would put more than "
                + MAX_COPIED_VALUES
                + " values into its runtime's containers, which is the limit. Use fewer variables and overrides.");
      }
      var pod =
          new PodTemplate(
              template.node(),
              origin + template.prefix(),
              template.parents(),
              template.role(),
              List.of());
      List<JsonNode> overrides =
          overrides(trainJob.path("spec"), KubeflowTrainer.replicatedJob(pod));
      if (overrides.size() > MAX_OVERRIDES) {
        throw new MalformedWorkloadException(
            "spec",
            "has more than "
                + MAX_OVERRIDES
                + " overrides for one of its runtime's jobs, which is the limit. Join them.");
      }
      overrides.forEach(override -> overlay(pod.node(), override));
      FieldTypes.checkTemplate(pod.node(), pod.prefix());
      pod.containers(Container.Role.REGULAR).stream()
          .filter(container -> container.name().equals(KubeflowTrainer.NODE))
          .forEach(node -> made.fill(pod, node, trainer, runtime));
      made.pods.add(pod);
    }
    return made;
  }

  /** The container whose image and command the TrainJob sets. */
  public Optional<Container> trainer() {
    return pods.stream()
        .filter(pod -> KubeflowTrainer.step(pod).equals(KubeflowTrainer.TRAINER_STEP))
        .flatMap(pod -> pod.containers(Container.Role.REGULAR).stream())
        .filter(container -> container.name().equals(KubeflowTrainer.NODE))
        .findFirst();
  }

  private void fill(PodTemplate pod, Container node, JsonNode trainer, JsonNode runtime) {
    boolean mpi = KubeflowTrainer.isMpiRuntime(runtime);
    boolean isTrainer = KubeflowTrainer.step(pod).equals(KubeflowTrainer.TRAINER_STEP);
    for (String field : isTrainer ? List.of("image", "command", "args") : List.<String>of()) {
      if (!Json.text(trainer, field).isEmpty() || !trainer.path(field).isEmpty()) {
        node.node().set(field, trainer.get(field).deepCopy());
        ownFields.put(node.path() + "." + field, "spec.trainer." + field);
      }
    }
    if (isTrainer || mpi) {
      Map<String, JsonNode> variables = byName(node.node().path("env"));
      for (JsonNode variable : trainer.path("env")) {
        variables.put(Json.text(variable, "name"), variable.deepCopy());
        String item = ".env[" + Json.text(variable, "name") + "]";
        ownFields.put(node.path() + item, "spec.trainer" + item);
      }
      if (!trainer.path("env").isEmpty()) {
        node.node().putArray("env").addAll(variables.values());
      }
      boolean isWorkerLikeTheLauncher =
          runtime.at("/spec/mlPolicy/mpi/runLauncherAsNode").booleanValue(false)
              && KubeflowTrainer.replicatedJob(pod).equals(KubeflowTrainer.NODE);
      if (isTrainer || isWorkerLikeTheLauncher) {
        mergeResources(node, trainer.path("resourcesPerNode"));
      }
      // An MPI runtime has its launcher beside these.
      if (isTrainer != mpi && pod.parent(1) instanceof ObjectNode job) {
        int nodes =
            trainer.path("numNodes").intValue(runtime.at("/spec/mlPolicy/numNodes").intValue(1));
        job.put("parallelism", nodes).put("completions", nodes);
      }
    }
  }

  /** Each resource that the TrainJob names replaces the runtime's, and the others stay. */
  private void mergeResources(Container node, JsonNode resources) {
    for (String bound : List.of("limits", "requests")) {
      for (Map.Entry<String, JsonNode> resource : resources.path(bound).properties()) {
        Edits.objectAt(Edits.objectAt(node.node(), "resources"), bound)
            .set(resource.getKey(), resource.getValue().deepCopy());
        String field = "." + bound + "." + resource.getKey();
        ownFields.put(node.path() + ".resources" + field, "spec.trainer.resourcesPerNode" + field);
      }
    }
  }

  /** Partial pod templates, from whichever of its three fields this release of Trainer has. */
  private static List<JsonNode> overrides(JsonNode spec, String job) {
    List<JsonNode> overrides = new ArrayList<>();
    Predicate<JsonNode> isForJob =
        override -> Edits.indexOfNamed(override.path("targetJobs"), job) >= 0;
    spec.path("podSpecOverrides")
        .valueStream()
        .filter(isForJob)
        .forEach(override -> overrides.add(Json.object().set("spec", override)));
    spec.path("podTemplateOverrides").valueStream().filter(isForJob).forEach(overrides::add);
    for (JsonNode patch : spec.path("runtimePatches")) {
      JsonNode jobs = patch.at("/trainingRuntimeSpec/template/spec/replicatedJobs");
      overrides.add(Edits.named(jobs, job).at("/template/spec/template"));
    }
    overrides.removeIf(JsonNode::isMissingNode);
    return overrides;
  }

  private static void overlay(ObjectNode base, JsonNode over) {
    for (Map.Entry<String, JsonNode> entry : over.properties()) {
      String field = entry.getKey();
      JsonNode value = entry.getValue();
      if (value.isObject()) {
        overlay(Edits.objectAt(base, field), value);
      } else if (value.path(0).has("name")) {
        Map<String, JsonNode> items = byName(base.path(field));
        for (JsonNode item : value) {
          if (items.get(Json.text(item, "name")) instanceof ObjectNode same) {
            overlay(same, item);
          } else if (!field.toLowerCase(Locale.ROOT).endsWith("containers")) {
            JsonNode copy = item.deepCopy();
            Edits.listAt(base, field).add(copy);
            items.put(Json.text(item, "name"), copy);
          }
        }
      } else {
        base.set(field, value.deepCopy());
      }
    }
  }

  private static Map<String, JsonNode> byName(JsonNode list) {
    Map<String, JsonNode> items = new LinkedHashMap<>();
    list.forEach(item -> items.put(Json.text(item, "name"), item));
    return items;
  }
}
