package dev.podwright.check;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.engine.Decision;
import dev.podwright.workload.Container;
import dev.podwright.workload.operators.KubeflowTrainer;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** What {@code check} found for one workload. */
public record CheckResult(Document document, String namespace, Decision decision) {
  boolean changed() {
    return decision.allowed() && !decision.object().equals(document.root());
  }

  String kind() {
    return Json.text(document.root(), "kind");
  }

  String name() {
    String name = Json.text(document.root(), "metadata", "name");
    return name.isEmpty() ? Json.text(document.root(), "metadata", "generateName") : name;
  }

  /** Such as {@code job.yaml:1: Job research/train}. */
  String title() {
    return document.locate("")
        + ": "
        + Text.printable(kind() + " " + (namespace.isEmpty() ? "" : namespace + "/") + name());
  }

  WorkloadSummary summary() {
    return new WorkloadSummary(
        title(), decision.findings(), changed(), !decision.selectedBy().get().isEmpty());
  }

  /** For a TrainJob, each container of its runtime with the image that it would get. */
  List<ObjectNode> nodes() {
    return decision.nodes().stream()
        .flatMap(
            pod ->
                pod.containers(Container.Role.REGULAR).stream()
                    .filter(container -> !container.image().value().isEmpty())
                    .map(
                        container ->
                            Json.object()
                                .put("replicatedJob", KubeflowTrainer.replicatedJob(pod))
                                .put("container", container.name())
                                .put("image", container.image().value())))
        .toList();
  }
}
