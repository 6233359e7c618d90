package dev.podwright.cluster;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Needs;
import dev.podwright.support.Operators;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import dev.podwright.workload.operators.KubeflowTrainer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Does what Kubeflow Trainer and JobSet do for an Open MPI TrainJob of a launcher and one worker.
 */
record MpiTrainer(InNamespace test, BooleanSupplier isWanted) {
  /** Waits for the namespace's first TrainJob, and returns once its launcher's Job is created. */
  void run() {
    if (!waitUntil(() -> !trainJobs().isEmpty())) {
      return;
    }
    JsonNode trainJob = trainJobs().get(0);
    String name = Meta.name(trainJob);
    JsonNode runtime = test.get("trainingruntime/" + KubeflowTrainer.runtimeName(trainJob));
    createKeysHostsAndService(name);
    ObjectNode wanted = Operators.jobSet(trainJob, runtime);
    WorkloadKinds.JOB_SET.templates(wanted).forEach(pod -> addMpiSettings(pod, trainJob, runtime));
    JsonNode jobSet = test.cluster.api().create(test.namespace, wanted).ok();

    createJob(jobSet, "node");
    if (waitUntil(() -> test.get("job/" + name + "-node-0").at("/status/ready").intValue(0) == 1)) {
      createJob(jobSet, "launcher");
    }
  }

  private List<JsonNode> trainJobs() {
    return test.cluster.api().list(test.namespace, "trainjobs", "");
  }

  private void createKeysHostsAndService(String name) {
    Path key = Storage.tree().resolve("key");
    Shell.run(Needs.program("ssh-keygen"), "-q", "-t", "ecdsa", "-N", "", "-f", key.toString())
        .ok();
    test.kubectl(
            "create",
            "secret",
            "generic",
            name + "-mpi-ssh-auth",
            "--from-file=id_rsa=" + key,
            "--from-file=authorized_keys=" + key + ".pub")
        .ok();
    test.send(
            """
            {apiVersion: v1, kind: ConfigMap, metadata: {name: %1$s-mpi-hostfile},
             data: {hostfile: "%1$s-launcher-0-0.%1$s slots=1\\n%1$s-node-0-0.%1$s slots=1\\n"}}
            ---
            {apiVersion: v1, kind: Service, metadata: {name: %1$s},
             spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {%2$s: %1$s}}}
            """
                .formatted(name, KubeflowTrainer.JOB_SET_LABEL),
            "create")
        .ok();
  }

  private static void addMpiSettings(PodTemplate pod, JsonNode trainJob, JsonNode runtime) {
    String name = Meta.name(trainJob);
    ObjectNode node = (ObjectNode) pod.spec().at("/containers/0");
    pod.spec()
        .putArray("volumes")
        .add(
            Yaml.object(
                "{name: mpi-ssh-auth, secret: {secretName: %s-mpi-ssh-auth, defaultMode: 416}}"
                    .formatted(name)));
    node.putArray("volumeMounts")
        .addObject()
        .put("name", "mpi-ssh-auth")
        .put("mountPath", Json.text(runtime, "spec", "mlPolicy", "mpi", "sshAuthMountPath"));
    if (KubeflowTrainer.step(pod).equals(KubeflowTrainer.TRAINER_STEP)) {
      pod.spec()
          .withArray("volumes")
          .add(
              Yaml.object(
                  "{name: mpi-hostfile, configMap: {name: %s-mpi-hostfile}}".formatted(name)));
      node.withArray("volumeMounts").add(Yaml.object("{name: mpi-hostfile, mountPath: /etc/mpi}"));
      node.set("command", trainJob.at("/spec/trainer/command"));
      node.setAll(
          Yaml.object(
              """
              env:
              - {name: OMPI_MCA_orte_default_hostfile, value: /etc/mpi/hostfile}
              - {name: OMPI_MCA_orte_keep_fqdn_hostnames, value: "true"}
              - {name: OMPI_MCA_orte_set_default_slots, value: "1"}
              - {name: OMPI_MCA_plm_rsh_args, value: -o ConnectionAttempts=10}
              """));
    }
  }

  private void createJob(JsonNode jobSet, String replicatedJob) {
    ObjectNode job = Operators.job(jobSet, replicatedJob);
    job.withObject("/spec").put("completionMode", "Indexed").put("completions", 1);
    job.withObject("/spec/template/spec").put("subdomain", Meta.name(jobSet));
    test.cluster.api().create(test.namespace, job).ok();
  }

  /** False when it is no longer wanted. */
  private boolean waitUntil(BooleanSupplier condition) {
    while (isWanted.getAsBoolean()) {
      if (condition.getAsBoolean()) {
        return true;
      }
      LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
    }
    return false;
  }
}
