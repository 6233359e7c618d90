package dev.podwright.workload;

import static dev.podwright.workload.WorkloadKind.Nature.BUILT_IN;
import static dev.podwright.workload.WorkloadKind.Nature.CLUSTER_TRAINING_RUNTIME;
import static dev.podwright.workload.WorkloadKind.Nature.IMMUTABLE;
import static dev.podwright.workload.WorkloadKind.Nature.OPERATED;
import static dev.podwright.workload.WorkloadKind.Nature.TRAINING_RUNTIME;
import static dev.podwright.workload.WorkloadKind.row;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The table of workload kinds. The chart's webhook rules and rights are generated from it. */
public record WorkloadKinds(List<WorkloadKind> all) {
  private static final String TRAINER = "trainer.kubeflow.org/v1alpha1";
  private static final TemplatePath TEMPLATE = TemplatePath.of("spec.template");
  private static final String REPLICATED = "spec.replicatedJobs[].template.spec.template";
  private static final TemplatePath IN_RUNTIME = TemplatePath.of("spec.template." + REPLICATED);

  public static final WorkloadKind POD = row("v1", "Pod", IMMUTABLE);
  public static final WorkloadKind JOB_SET =
      row("jobset.x-k8s.io/v1alpha2", "JobSet", OPERATED, TemplatePath.of(REPLICATED));

  /** It has no template: its pods are made from its runtime. */
  public static final WorkloadKind TRAIN_JOB = row(TRAINER, "TrainJob", OPERATED);

  public static final WorkloadKind RUNTIME =
      row(TRAINER, "TrainingRuntime", TRAINING_RUNTIME, IN_RUNTIME);
  public static final WorkloadKind CLUSTER_RUNTIME =
      row(TRAINER, "ClusterTrainingRuntime", CLUSTER_TRAINING_RUNTIME, IN_RUNTIME);
  public static final WorkloadKind RAY_CLUSTER =
      row("ray.io/v1", "RayCluster", OPERATED, rayHead("spec"), rayWorkers("spec"));
  public static final WorkloadKind RAY_JOB =
      row(
          "ray.io/v1",
          "RayJob",
          OPERATED,
          rayHead("spec.rayClusterSpec"),
          rayWorkers("spec.rayClusterSpec"),
          TemplatePath.of("spec.submitterPodTemplate", PodTemplate.Role.RAY_SUBMITTER));

  public static final WorkloadKind LEADER_WORKER_SET =
      row(
          "leaderworkerset.x-k8s.io/v1",
          "LeaderWorkerSet",
          OPERATED,
          TemplatePath.of("spec.leaderWorkerTemplate.leaderTemplate"),
          TemplatePath.of("spec.leaderWorkerTemplate.workerTemplate"));

  public static final WorkloadKinds STANDARD =
      new WorkloadKinds(
          List.of(
              POD,
              row("batch/v1", "Job", IMMUTABLE, TEMPLATE),
              row(
                  "batch/v1",
                  "CronJob",
                  BUILT_IN,
                  TemplatePath.of("spec.jobTemplate.spec.template")),
              row("apps/v1", "Deployment", BUILT_IN, TEMPLATE),
              row("apps/v1", "StatefulSet", BUILT_IN, TEMPLATE),
              row("apps/v1", "DaemonSet", BUILT_IN, TEMPLATE),
              row("apps/v1", "ReplicaSet", BUILT_IN, TEMPLATE),
              row("v1", "ReplicationController", BUILT_IN, TEMPLATE),
              JOB_SET,
              TRAIN_JOB,
              RUNTIME,
              CLUSTER_RUNTIME,
              RAY_CLUSTER,
              RAY_JOB,
              row(
                  "ray.io/v1",
                  "RayService",
                  OPERATED,
                  rayHead("spec.rayClusterConfig"),
                  rayWorkers("spec.rayClusterConfig")),
              LEADER_WORKER_SET,
              row(
                  "batch.volcano.sh/v1alpha1",
                  "Job",
                  OPERATED,
                  TemplatePath.of("spec.tasks[].template")),
              row(
                  "kubeflow.org/v1",
                  "PyTorchJob",
                  OPERATED,
                  TemplatePath.of("spec.pytorchReplicaSpecs.*.template")),
              row(
                  "kubeflow.org/v2beta1",
                  "MPIJob",
                  OPERATED,
                  TemplatePath.ofMpiReplicas("spec.mpiReplicaSpecs.*.template"))));

  private static TemplatePath rayHead(String cluster) {
    return TemplatePath.of(cluster + ".headGroupSpec.template", PodTemplate.Role.RAY_NODE);
  }

  private static TemplatePath rayWorkers(String cluster) {
    return TemplatePath.of(cluster + ".workerGroupSpecs[].template", PodTemplate.Role.RAY_NODE);
  }

  /** With a platform team's own kinds. */
  public WorkloadKinds with(List<WorkloadKind> declared) {
    return new WorkloadKinds(Stream.concat(all.stream(), declared.stream()).toList());
  }

  public boolean hasDeclaredKinds() {
    return all.size() > STANDARD.all.size();
  }

  public Optional<WorkloadKind> find(String group, String kind) {
    for (WorkloadKind row : all) {
      if (row.kind().equals(kind) && row.group().equals(group)) {
        return Optional.of(row);
      }
    }
    return Optional.empty();
  }

  public Optional<WorkloadKind> ofOwner(Owner owner) {
    return find(Resource.groupOf(owner.apiVersion()), owner.kind());
  }

  /** The kind that a manifest declares, when it is a workload. */
  public Optional<WorkloadKind> of(JsonNode manifest) {
    return find(Resource.groupOf(Json.text(manifest, "apiVersion")), Json.text(manifest, "kind"));
  }
}
