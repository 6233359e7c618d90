package dev.podwright.cluster;

import static dev.podwright.support.Yaml.hook;
import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** A researcher's path, from a folder to a running pod. */
@Order(6)
class SubmitIT extends InNamespace {
  @Test
  void aResearcherSubmitsAFolderToARestrictedNamespaceAndTheJobRunsThatCode() throws IOException {
    Storage storage = Storage.create(this, "ReadWriteOnce");
    cluster
        .kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
        .ok();
    send(
            """
        {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {limits.cpu: 2, limits.memory: 1Gi, requests.cpu: 1}}}
        ---
        {apiVersion: v1, kind: LimitRange, metadata: {name: l},
         spec: {limits: [{type: Container, min: {cpu: 150m}, max: {memory: 200Mi}, maxLimitRequestRatio: {memory: 1}}]}}
        ---
        {apiVersion: v1, kind: ServiceAccount, metadata: {name: researcher}}
        """,
            "create")
        .ok();
    String account = "--serviceaccount=" + namespace + ":researcher";
    kubectl("create", "role", "jobs", "--verb=create", "--resource=jobs").ok();
    kubectl("create", "rolebinding", "jobs", "--role=jobs", account).ok();
    kubectl("create", "rolebinding", "bundles", "--clusterrole=podwright-researcher", account).ok();
    ObjectNode config = Yaml.object(cluster.kubectl("config", "view", "--raw").ok());
    ((ObjectNode) config.at("/users/0"))
        .putObject("user")
        .put("token", kubectl("create", "token", "researcher").ok().strip());
    String asResearcher =
        "--kubeconfig=" + Storage.tree("config", config.toString()).resolve("config");
    // It would stop a staging pod, which has no such file.
    applyPolicies(
        mirrorPolicy().replace("allow: [", "allow: [mcr.microsoft.com, "),
        hook("h", "test -f lib.py; export FROM=cluster", ""));
    Path source =
        Storage.tree(
            "pkg/__init__.py",
            "",
            "pkg/util.py",
            "N = 7",
            "lib.py",
            "WHO = 'bundle'",
            ".env",
            "TOKEN=1",
            "startup-hook.sh",
            "export FROM=$FROM,own",
            "pkg/train.py",
            """
        import os, sys, lib, extra, pkg.util
        open('out.txt', 'w').close()
        print(lib.WHO, extra.WHO, pkg.util.N, os.environ['FROM'], os.environ['PYTHONPATH'], os.getcwd(), sys.argv[1:], os.path.exists('.env'))
        """);
    ObjectNode job =
        Yaml.workload(
            "Job",
            pod(
                """
        securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
        containers:
        - name: main
          image: %s
          args: [pkg/train.py, --lr, "0.1"]
          resources: {limits: {cpu: 500m, memory: 128Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
        """
                    .formatted(images.python())));

    assertThat(
            storage
                .podwright(
                    job.toString(),
                    "submit",
                    "-f",
                    "-",
                    "--source",
                    source,
                    asResearcher,
                    "--dry-run")
                .ok())
        .isEqualTo("job.batch/p created (dry run)\n");
    assertThat(
            storage
                .podwright(
                    job.toString().replace("registry.test", "q.test"),
                    "submit",
                    "-f",
                    "-",
                    "--source",
                    source,
                    asResearcher)
                .refused())
        .contains("<stdin>:1", "is not from an allowed source");
    assertThat(
            storage
                .podwright(
                    job.toString(),
                    "submit",
                    "-f",
                    "-",
                    "--source",
                    source,
                    "--entrypoint",
                    ".env",
                    asResearcher)
                .refused())
        .contains("--entrypoint: \".env\" is not among the packed files");
    assertThat(kubectl("get", "sourcebundles,jobs,pods", "-o", "name").ok()).isEmpty();
    assertThat(storage.folder()).isEmptyDirectory();

    Shell.Result submitted =
        storage.podwright(job.toString(), "submit", "-f", "-", "--source", source, asResearcher);
    assertThat(submitted.ok()).isEqualTo("job.batch/p created\n");
    assertThat(submitted.err()).contains("Left out credentials: \".env\"", "Staged and verified.");
    kubectl("wait", "--for=condition=Complete", "job/p", "--timeout=2m").ok();
    assertThat(kubectl("logs", "job/p", "-c", "main").ok())
        .isEqualTo(
            "bundle extra 7 cluster,own /podwright-source:/site /podwright-source ['--lr', '0.1'] False\n");
    assertThat(kubectl("get", "sourcebundles").ok())
        .containsPattern("PHASE +REASON +CLAIM +SIZE")
        .containsPattern("data-\\w+ +Ready +data +\\d+ B");
    assertThat(get("pods").get("items")).as("the staging pod is cleaned up").hasSize(1);
    assertThat(
            kubectl("get", "sourcebundles,pods,jobs,configmaps,secrets,events", "-o", "json").ok())
        .doesNotContain("pkg.util");
    assertThat(
            storage
                .podwright(job.toString(), "submit", "-f", "-", "--source", source, asResearcher)
                .refused())
        .contains("already exists", "generateName");
  }

  @Test
  void aWorkloadThatWouldRunWithoutItsCodeIsNotCreated() {
    for (ObjectNode workload : List.of(shellPod("true"), Yaml.workload("Job", shellPod("true")))) {
      for (String destination :
          List.of(
              "--claim=data",
              "--claim=data --oci=registry.test/a",
              "--no-claim --oci=registry.test/a")) {
        String command =
            "submit -n kube-system --dry-run -f - --source "
                + Storage.tree("a", "")
                + " "
                + destination;
        assertThat(
                cluster
                    .tool("./podwright", workload.toString(), List.of(command.split(" ", -1)))
                    .refused())
            .contains("does not review namespace \"kube-system\"");
      }
    }
  }

  @Test
  void aResearcherGetsTheCodeOfARunBackFromItsClaim() throws IOException {
    Storage storage = Storage.create(this, "ReadWriteMany");
    Researcher researcher = Researcher.of(this);
    String large = "0123456789".repeat(300_000);
    Path source = Storage.tree("name", "staged\n", "large", large);
    assertThat(
            researcher
                .submit(
                    source, Researcher.file(Yaml.workload("Job", shellPod("cat name"))), "--follow")
                .ok())
        .contains("] staged\n");

    Path back = Storage.tree();
    researcher.run("bundle", "pull", "job/p", "--to", back).ok();
    assertThat(Files.readString(back.resolve("large")).equals(large)).isTrue();

    String digest = Storage.pack(source);
    Files.writeString(storage.file(digest), "altered");
    Path empty = Storage.tree();
    assertThat(researcher.run("bundle", "pull", digest, "--to", empty).refused()).contains(digest);
    assertThat(empty).isEmptyDirectory();
    TestCluster.eventually(() -> assertThat(get("pods").get("items")).hasSize(1));
  }

  @Test
  void oneAnnotationRunsAPushedBundleInACronJobAndADeploymentAndANewOneRollsOut() {
    Storage storage = Storage.create(this, "ReadWriteMany");
    String first =
        storage.push(
            Storage.tree(
                "run.py", "#!/bin/sh\necho one \"$@\"; [ -z \"$1\" ] || exec sleep 600\n"));
    storage.push(
        Storage.tree("run.py", "#!/usr/bin/env sh\r\necho two \"$@\"; exec sleep 600\n"),
        "--name=second");
    ObjectNode deployment =
        Yaml.workload(
            "Deployment",
            pod(
                "containers: [{name: main, image: SHELL_IMAGE, command: [never, runs], args: [stay]}]"));
    Yaml.spec(deployment).remove("restartPolicy");
    deployment.withObject("/spec/selector/matchLabels").put("app", "d");
    deployment.withObject("/spec/template/metadata/labels").put("app", "d");
    Yaml.annotated(deployment, "source-bundle", first, "entrypoint", "run.py");
    ObjectNode cron =
        Yaml.workload(
            "CronJob",
            Yaml.annotated(
                pod("containers: [{name: main, image: SHELL_IMAGE}]"), "entrypoint", "./run.py"));
    cron.withObject("/spec").put("schedule", "0 0 1 1 *");
    send(deployment + "\n---\n" + Yaml.annotated(cron, "source-bundle", first), "apply").ok();
    kubectl("create", "job", "now", "--from=cronjob/p").ok();
    kubectl("wait", "--for=condition=Complete", "job/now", "--timeout=2m").ok();
    assertThat(kubectl("logs", "job/now", "-c", "main").ok()).isEqualTo("one\n");
    Supplier<String> log = () -> kubectl("logs", "-l", "app=d", "-c", "main").out();
    TestCluster.eventually(() -> assertThat(log.get()).isEqualTo("one stay\n"));

    send(Yaml.annotated(deployment, "source-bundle", "second"), "apply").ok();
    TestCluster.eventually(() -> assertThat(log.get()).isEqualTo("two stay\n"));
    send(deployment, "apply", "--server-side", "--force-conflicts").ok();
    assertThat(get("replicasets").get("items")).hasSize(2);
    kubectl("annotate", "deployment/p", "podwright.dev/source-bundle-", "podwright.dev/entrypoint-")
        .ok();
    assertThat(get("deployment/p").at("/spec/template").toString()).doesNotContain("podwright.dev");
  }
}
