package dev.podwright.runs.submit;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Edits;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.yaml.Document;
import dev.podwright.bundles.admission.BundleContainers;
import dev.podwright.engine.PullAccess;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.ObjectClient;
import dev.podwright.runs.follow.Run;
import dev.podwright.workload.Container;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import dev.podwright.workload.operators.KubeRay;
import dev.podwright.workload.operators.MpiOperator;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One workload that {@code submit} was given, and what its flags change in the pod templates. */
record SubmittedWorkload(WorkloadKind kind, Document document) {
  /** The workload itself, and each of its pod templates. */
  Stream<ObjectNode> withTemplates() {
    try {
      ObjectNode object = document.requireObject();
      return Stream.concat(
          Stream.of(object), kind.templates(object).stream().map(PodTemplate::node));
    } catch (MalformedWorkloadException e) {
      throw new BadInputException(document.describe(e.problem()), e);
    }
  }

  Run storedAs(JsonNode object) {
    return new Run(kind, (ObjectNode) object);
  }

  /**
   * They go to each container that would run an entrypoint, and the kubelet expands nothing in
   * them.
   */
  void addArguments(List<String> words) {
    ObjectNode object = document.requireObject();
    List<ObjectNode> targets = new ArrayList<>();
    if (kind.equals(WorkloadKinds.TRAIN_JOB)) {
      targets.add(Edits.objectAt(Edits.objectAt(object, "spec"), "trainer"));
    }
    for (PodTemplate pod : kind.templates(object)) {
      if (KubeRay.isNode(pod)) {
        throw new BadInputException(
            document.locate("")
                + ": the arguments after -- would go to Ray itself. Write them in the RayJob's spec.entrypoint.");
      }
      String listed = pod.annotation(Annotations.SOURCE_CONTAINERS);
      BundleContainers.of(
              pod,
              listed.isEmpty() ? Meta.annotation(object, Annotations.SOURCE_CONTAINERS) : listed)
          .stream()
          .findFirst()
          .filter(container -> !MpiOperator.waitsForRanks(pod, container))
          .ifPresent(container -> targets.add(container.node()));
    }
    targets.forEach(
        container ->
            words.forEach(
                word -> Edits.listAt(container, "args").add(Container.escapeVariables(word))));
  }

  /** Naming any pull secret would displace the ServiceAccount's, so those are named too. */
  void addPullSecrets(ObjectClient api, String namespace, List<String> names) {
    List<PodTemplate> pods = kind.templates(document.requireObject());
    if (pods.isEmpty()) {
      throw new BadInputException(
          document.locate("")
              + ": has no pod template for --pull-secret. Add the secret to the ServiceAccount that its pods use.");
    }
    for (PodTemplate pod : pods) {
      ArrayNode secrets = Edits.listAt(pod.spec(), "imagePullSecrets");
      if (secrets.isEmpty()) {
        api.getIfAllowed(PullAccess.SERVICE_ACCOUNTS, namespace, pod.serviceAccount())
            .ifPresent(found -> found.path("imagePullSecrets").forEach(secrets::add));
      }
      names.stream()
          .filter(name -> Edits.indexOfNamed(secrets, name) < 0)
          .forEach(name -> secrets.addObject().put("name", name));
    }
  }
}
