package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.image.ImageReference;
import dev.podwright.support.Needs;
import dev.podwright.support.Yaml;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Public manifests, through the API server. */
@OnControlPlane
class CorpusIT extends InNamespace {
  @Test
  void whatAPlainApiServerAcceptsIsAcceptedAfterMutationAndASecondReviewChangesNothing()
      throws IOException {
    List<Document> workloads =
        Stream.of("kubernetes-website", "kueue", "jobset", "kuberay", "trainer", "mpi-operator")
            .flatMap(folder -> SourceFile.readAll(Needs.corpus().resolve(folder)).stream())
            .flatMap(source -> source.objects().stream())
            .filter(document -> WorkloadKinds.STANDARD.of(document.root()).isPresent())
            .toList();
    cluster.crds.installOperators();
    workloads.forEach(
        document -> document.requireObject().withObject("/metadata").remove("namespace"));
    List<Document> accepted =
        workloads.stream()
            .filter(document -> cluster.api().dryRun(namespace, document.root()).succeeded())
            .toList();
    System.out.println(
        "A plain API server accepts "
            + accepted.size()
            + " of the corpus's "
            + workloads.size()
            + " workloads");
    assertThat(accepted.size()).isGreaterThan(workloads.size() * 3 / 4);

    // Every image is moved to one that exists, so that each container can be wrapped.
    applyPolicies(
        Yaml.imagePolicy(
            "all",
            "rewrite: "
                + accepted.stream()
                    .flatMap(
                        document ->
                            WorkloadKinds.STANDARD
                                .of(document.root())
                                .orElseThrow()
                                .templates(document.requireObject())
                                .stream()
                                .flatMap(pod -> pod.images().stream()))
                    .flatMap(image -> ImageReference.tryParse(image.value()).stream())
                    .map(image -> image.registry() + "/" + image.repository())
                    .distinct()
                    .map(name -> "{from: " + name + ", to: '" + images.shell() + "'}")
                    .toList()),
        hook("h", "echo $$ $(date)", "onUnknownEntrypoint: Skip"),
        Yaml.policy("TrainerOverride", "t", "scope: AllNodes"),
        Files.readString(Path.of("policies/library/shared-memory.yaml")),
        Files.readString(Path.of("policies/library/pull-secret.yaml")),
        Yaml.policy(
            "PodDefaults",
            "d",
            "podConfig: {spec: {tolerations: [{key: gpu, operator: Exists}], containers: [{name: '*', env: [{name: HF_HOME, value: /hf}]}]}}\nlocked: [spec]"));
    assertThat(accepted)
        .allSatisfy(
            document -> {
              JsonNode admitted = dryRun(document.root());
              WorkloadKind kind = WorkloadKinds.STANDARD.of(admitted).orElseThrow();
              if (!kind.isBuiltIn()) {
                assertThat(admitted.toString()).as(document.source()).doesNotContain("podwright");
                return;
              }
              PodTemplate pod = kind.templates((ObjectNode) admitted).get(0);
              assertThat(pod.containers(Container.Role.REGULAR))
                  .as(document.source())
                  .filteredOn(
                      container -> ImageReference.tryParse(container.image().value()).isPresent())
                  .allMatch(
                      container ->
                          container.command().contains("/podwright/start.sh")
                              == (kind.immutable() && !pod.isWindows()));

              ObjectNode again = (ObjectNode) admitted.deepCopy();
              if (kind.kind().equals("Job")) {
                again.withObject("/spec").put("manualSelector", true);
              }
              PodTemplate second = kind.templates((ObjectNode) dryRun(again)).get(0);
              assertThat(List.of(second.spec(), second.node().at("/metadata/annotations")))
                  .as(document.source())
                  .containsExactly(pod.spec(), pod.node().at("/metadata/annotations"));
            });
  }
}
