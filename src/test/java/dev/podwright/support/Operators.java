package dev.podwright.support;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import dev.podwright.workload.operators.KubeflowTrainer;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes the objects that Kubeflow Trainer, JobSet and KubeRay would, with their owners and labels.
 */
public final class Operators {
  private Operators() {}

  /** An MPI runtime named "mpi", with an initializer and a sidecar. */
  public static ObjectNode mpiRuntime(String image) {
    return Yaml.object(
        """
        apiVersion: trainer.kubeflow.org/v1alpha1
        kind: TrainingRuntime
        metadata: {name: mpi}
        spec:
          mlPolicy: {numNodes: 1, mpi: {}}
          template:
            spec:
              replicatedJobs:
              - name: dataset-initializer
                template:
                  metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: dataset-initializer}}
                  spec: {template: {spec: {containers: [{name: node, image: '%1$s', command: [fetch]}]}}}
              - name: node
                template:
                  spec:
                    template:
                      spec:
                        containers:
                        - {name: node, image: '%1$s', command: [/usr/sbin/sshd], args: [-De]}
                        - {name: metrics, image: '%1$s', command: [export]}
              - name: launcher
                template:
                  metadata: {labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}}
                  spec: {template: {spec: {containers: [{name: node, image: '%1$s', command: [mpirun]}]}}}
        """
            .formatted(image));
  }

  public static ObjectNode trainJob(String trainer) {
    return Yaml.object(
        "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: train}, spec: {runtimeRef: {kind: TrainingRuntime, name: mpi}, trainer: "
            + trainer
            + "}}");
  }

  /** As Trainer makes it: only the launcher gets the TrainJob's image. */
  public static ObjectNode jobSet(JsonNode trainJob, JsonNode runtime) {
    ObjectNode set = owned("jobset.x-k8s.io/v1alpha2", "JobSet", Meta.name(trainJob), trainJob);
    set.set("spec", runtime.at("/spec/template/spec").deepCopy());
    for (PodTemplate pod : WorkloadKinds.JOB_SET.templates(set)) {
      if (!KubeflowTrainer.replicatedJob(pod).endsWith("initializer")
          && KubeflowTrainer.isMpiRuntime(runtime)) {
        pod.spec().withArray("/volumes").add(Yaml.object("{name: mpi-ssh-auth, emptyDir: {}}"));
      }
      if (KubeflowTrainer.step(pod).equals("trainer")
          && !KubeflowTrainer.image(trainJob).isEmpty()) {
        ((ObjectNode) pod.spec().at("/containers/0")).put("image", KubeflowTrainer.image(trainJob));
      }
    }
    return set;
  }

  public static ObjectNode job(JsonNode jobSet, String replicatedJob) {
    JsonNode template =
        Edits.named(jobSet.at("/spec/replicatedJobs"), replicatedJob).get("template");
    ObjectNode job =
        owned("batch/v1", "Job", Meta.name(jobSet) + "-" + replicatedJob + "-0", jobSet);
    job.set("spec", template.get("spec").deepCopy());
    job.withObject("/spec/template/spec")
        .put("restartPolicy", "Never")
        .put("terminationGracePeriodSeconds", 1);
    Meta.setLabel(
        job, KubeflowTrainer.STEP_LABEL, Meta.label(template, KubeflowTrainer.STEP_LABEL));
    for (ObjectNode labelled : List.of(job, job.withObject("/spec/template"))) {
      Meta.setLabel(labelled, KubeflowTrainer.JOB_SET_LABEL, Meta.name(jobSet));
      Meta.setLabel(labelled, KubeflowTrainer.JOB_SET_UID_LABEL, Meta.uid(jobSet));
      Meta.setLabel(labelled, KubeflowTrainer.REPLICATED_JOB_LABEL, replicatedJob);
    }
    return job;
  }

  /** A pod from one of the owner's templates, as it stands. */
  public static ObjectNode pod(JsonNode owner, String template) {
    ObjectNode pod = owned("v1", "Pod", "p", owner);
    owner
        .at(template)
        .path("metadata")
        .properties()
        .forEach(
            entry -> pod.withObject("/metadata").set(entry.getKey(), entry.getValue().deepCopy()));
    return pod.set("spec", owner.at(template).get("spec").deepCopy());
  }

  public static ObjectNode rayJob(String image) {
    return Yaml.object(
        """
        apiVersion: ray.io/v1
        kind: RayJob
        metadata: {name: ray}
        spec:
          entrypoint: python -m pkg.train
          runtimeEnvYAML: "# mine\\nenv_vars: {A: '1'}\\n"
          rayClusterSpec:
            headGroupSpec: {template: {spec: {containers: [{name: head, image: '%1$s'}]}}}
            workerGroupSpecs:
            - {groupName: g, replicas: 1, template: {spec: {containers: [{name: worker, image: '%1$s'}]}}}
        """
            .formatted(image));
  }

  public static ObjectNode rayCluster(JsonNode rayJob) {
    ObjectNode cluster = owned("ray.io/v1", "RayCluster", "ray-abcde", rayJob);
    cluster
        .withObject("/metadata")
        .set("annotations", rayJob.at("/metadata/annotations").deepCopy());
    return cluster.set("spec", rayJob.at("/spec/rayClusterSpec").deepCopy());
  }

  /** {@code script} stands for the one that starts Ray. */
  public static ObjectNode rayPod(JsonNode cluster, String type, String script) {
    ObjectNode pod =
        pod(
            cluster,
            type.equals("head")
                ? "/spec/headGroupSpec/template"
                : "/spec/workerGroupSpecs/0/template");
    Meta.setLabel(pod, "ray.io/node-type", type);
    Yaml.container(pod).set("command", Json.array(List.of("/bin/sh", "-c", "--")));
    Yaml.container(pod).set("args", Json.array(List.of(script)));
    return pod;
  }

  public static ObjectNode owned(String apiVersion, String kind, String name, JsonNode owner) {
    ObjectNode object = Json.object().put("apiVersion", apiVersion).put("kind", kind);
    object
        .putObject("metadata")
        .put("name", name)
        .putArray("ownerReferences")
        .addObject()
        .put("apiVersion", Json.text(owner, "apiVersion"))
        .put("kind", Json.text(owner, "kind"))
        .put("name", Meta.name(owner))
        .put("uid", Meta.uid(owner))
        .put("controller", true);
    return object;
  }
}
