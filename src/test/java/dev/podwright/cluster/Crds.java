package dev.podwright.cluster;

import dev.podwright.support.Needs;
import dev.podwright.support.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/**
 * Installs other projects' CRDs, each once, and leaves them there. A CRD is the project's own where
 * the public manifests have it, and otherwise one with the same names and no schema.
 */
final class Crds {
  private final TestCluster cluster;
  private final Set<String> installed = new HashSet<>();

  Crds(TestCluster cluster) {
    this.cluster = cluster;
  }

  /** Those of Kubeflow Trainer, JobSet, KubeRay and the older Kubeflow operators. */
  void installOperators() {
    install("jobset.x-k8s.io/v1alpha2", "JobSet");
    installTrainer();
    install("ray.io/v1", "RayCluster");
    install("ray.io/v1", "RayJob");
    install("kubeflow.org/v1", "PyTorchJob");
    install("kubeflow.org/v2beta1", "MPIJob");
  }

  /** A real CRD can take the API server a second, so a test installs only those that it needs. */
  void installTrainer() {
    install("trainer.kubeflow.org/v1alpha1", "TrainJob");
    install("trainer.kubeflow.org/v1alpha1", "TrainingRuntime");
    install("trainer.kubeflow.org/v1alpha1", "ClusterTrainingRuntime", "Cluster");
  }

  /** A namespaced kind, whose plural is its name with an "s". */
  void install(String apiVersion, String kind) {
    install(apiVersion, kind, "Namespaced");
  }

  private synchronized void install(String apiVersion, String kind, String scope) {
    cluster.requireTestbed();
    String[] parts = apiVersion.split("/", 2);
    String plural = kind.toLowerCase(Locale.ROOT) + "s";
    String name = plural + "." + parts[0];
    if (installed.contains(name)) {
      return;
    }
    String file = "crds/" + parts[0] + "_" + plural + ".yaml";
    Path own =
        Needs.CORPUS.resolve(
            Files.exists(Needs.CORPUS.resolve(file)) ? file : "more-kinds/" + file);
    // JobSet has a rule that older releases of Kubernetes cannot compile, and runtimes embed it.
    boolean hasJobSet = kind.equals("JobSet") || kind.endsWith("TrainingRuntime");
    if (Files.exists(own) && (!hasJobSet || cluster.minorVersion() >= 32)) {
      cluster.kubectl("apply", "--server-side", "--validate=false", "-f", own.toString()).ok();
    } else {
      String schemaless =
          """
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: %s}
          spec:
            group: %s
            scope: %s
            names: {kind: %s, plural: %s}
            versions:
            - {name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
          """
              .formatted(name, parts[0], scope, kind, plural, parts[1]);
      cluster.api().apply("", Yaml.object(schemaless)).ok();
    }
    TestCluster.eventually(() -> cluster.api().get("default", name));
    installed.add(name);
  }
}
