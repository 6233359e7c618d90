package dev.podwright.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.podwright.engine.Engine;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the layering that docs/architecture.md describes. */
class ArchitectureTest {
  /** A package imports only from the layers above its own. */
  private static final List<List<String>> LAYERS =
      List.of(
          List.of("text"),
          List.of("image", "json"),
          List.of("api", "workload"),
          List.of("policy"),
          List.of("engine"),
          List.of(
              "feature.defaults",
              "feature.trainer",
              "feature.images",
              "feature.bundles",
              "feature.hooks"),
          List.of("registry", "kube", "tls", "audit", "archive", "files", "shell"),
          List.of("review", "controller"),
          List.of(
              "webhook",
              "proxy",
              "controller.staging",
              "controller.prepull",
              "controller.nodehealth",
              "controller.scan",
              "helper",
              "doctor",
              "policytest"),
          List.of("cli"));

  private static final int PURE_LAYERS = 6;
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.podwright");

  private static String[] packages(Stream<List<String>> layers) {
    return layers.flatMap(List::stream).map(name -> "dev.podwright." + name).toArray(String[]::new);
  }

  @Test
  void everyPackageHasALayerAndSaysWhatItIsFor() {
    assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
        .containsExactlyInAnyOrder(packages(LAYERS.stream()))
        .allSatisfy(
            name ->
                assertThat(Path.of("src/main/java", name.replace('.', '/'), "package-info.java"))
                    .content()
                    .contains("@NullMarked"));
  }

  @Test
  void packagesImportOnlyFromLayersAbove() {
    for (int layer = 0; layer < LAYERS.size(); layer++) {
      for (String own : packages(Stream.of(LAYERS.get(layer)))) {
        String[] besideOrBelow =
            Stream.of(packages(LAYERS.stream().skip(layer)))
                .filter(other -> !other.equals(own))
                .toArray(String[]::new);
        noClasses()
            .that()
            .resideInAPackage(own)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(besideOrBelow)
            .check(CLASSES);
      }
    }
  }

  @Test
  void theCoreDoesNoIoAndReadsNoClock() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(LAYERS.stream().limit(PURE_LAYERS)))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.io..",
            "java.net..",
            "java.nio.file..",
            "java.nio.channels..",
            "io.vertx..",
            "io.netty..",
            "org.slf4j..",
            "io.micrometer..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            Thread.class,
            ProcessBuilder.class,
            Clock.class,
            CompletableFuture.class,
            KubernetesClient.class)
        .orShould()
        .callMethodWhere(
            DescribedPredicate.describe(
                "is System's, and no copy of an array",
                call ->
                    call.getTargetOwner().isEquivalentTo(System.class)
                        && !call.getName().equals("arraycopy")))
        .orShould()
        .callMethod(Instant.class, "now")
        .check(CLASSES);
  }

  @Test
  void noWorkloadPassesThroughATypedModel() {
    // PodSchema only reads the model's field names and types, to check a policy.
    noClasses()
        .that()
        .doNotHaveSimpleName("PodSchema")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "io\\.fabric8\\.kubernetes\\.api\\.model\\.(Pod|Container|apps\\.|batch\\.|admission\\.).*")
        .check(CLASSES);
  }

  @Test
  void thereIsOneDatabindAndOneReviewer() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.fasterxml.jackson.databind..", "io.vertx.core.json..")
        .check(CLASSES);
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.podwright.engine", "dev.podwright.review")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Engine.class)
        .check(CLASSES);
  }
}
