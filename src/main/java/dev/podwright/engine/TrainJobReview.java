package dev.podwright.engine;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.workload.Container;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.operators.KubeflowTrainer;
import dev.podwright.workload.operators.TrainJobPods;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A TrainJob is judged by the pods that it would have. Of what is done to them, it can hold only
 * the image.
 */
final class TrainJobReview {
  private final WorkloadReview workload;
  private final TrainJobPods made;
  private final List<JsonNode> before;

  TrainJobReview(WorkloadReview workload) {
    this.workload = workload;
    ObjectNode stored = workload.submission.stored();
    // Trainer refuses a change to spec.trainer.
    if (stored != null && workload.plan.isLastReview()) {
      edit(pod -> OriginalImages.keepStored(pod, asPod(stored)));
    }
    this.made = TrainJobPods.of(workload.object(), workload.owners().runtime());
    this.before = specs();
    made.ownFields().forEach(workload.findings::renameField);
  }

  List<PodTemplate> pods() {
    return made.pods();
  }

  /** For callers that never see the pods. */
  void writeBack() {
    String submitted = KubeflowTrainer.image(workload.object());
    Optional<ImageField> own =
        made.trainer().filter(found -> !submitted.isEmpty()).map(Container::image);
    if (own.isPresent() && workload.submission.stored() == null) {
      String admitted = own.get().value();
      edit(
          pod -> {
            Map<String, String> images = pod.imagesByKey();
            pod.images().forEach(image -> image.set(admitted));
            OriginalImages.record(pod, images);
          });
      own.get().set(submitted);
    }
    boolean leftToPods = !before.equals(specs());
    own.ifPresent(image -> image.set(KubeflowTrainer.image(workload.object())));
    if (leftToPods) {
      workload.findings.add(
          Finding.notChecked(Finding.BUILT_IN)
              .at("spec.runtimeRef", KubeflowTrainer.runtimeName(workload.object()))
              .saying(
                  "holds this TrainJob's pod templates, so only the webhook can give the pods their hooks, defaults, source bundle and other images"));
    }
  }

  private List<JsonNode> specs() {
    return made.pods().stream().<JsonNode>map(pod -> pod.spec().deepCopy()).toList();
  }

  /** Edits the TrainJob's image and annotations as if they were a pod's. */
  private void edit(Consumer<PodTemplate> change) {
    PodTemplate pod = asPod(workload.object());
    change.accept(pod);
    pod.images()
        .forEach(
            image -> workload.object().withObject("/spec/trainer").put("image", image.value()));
  }

  private static PodTemplate asPod(ObjectNode trainJob) {
    ObjectNode pod = Json.object().set("metadata", Edits.objectAt(trainJob, "metadata"));
    pod.putObject("spec")
        .putArray("containers")
        .addObject()
        .put("name", KubeflowTrainer.TRAINER_STEP)
        .put("image", KubeflowTrainer.image(trainJob));
    return PodTemplate.of(pod);
  }
}
