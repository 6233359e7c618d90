package dev.podwright.project;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.podwright.api.Mode;
import dev.podwright.engine.Engine;
import dev.podwright.engine.Stage;
import dev.podwright.policy.CompiledPolicyException;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the structure that docs/architecture.md describes. */
class ArchitectureTest {
  /** Each applies its kinds of policy to a pod. */
  private static final String[] FEATURES =
      packages("bundles.admission defaults hooks.admission images trainer");

  /** These do no I/O, read no clock, and import only each other. */
  private static final String[] PURE =
      Stream.of(
              packages("base.json base.pem base.text base.validation image signature api"),
              packages("k8s k8s.patch workload workload.operators policy engine injection"),
              FEATURES)
          .flatMap(Stream::of)
          .toArray(String[]::new);

  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importUrl(Engine.class.getProtectionDomain().getCodeSource().getLocation());

  private static String[] packages(String names) {
    return Stream.of(names.split(" ")).map(name -> "dev.podwright." + name).toArray(String[]::new);
  }

  @Test
  void everyPackageSaysWhatItIsFor() {
    assertThat(CLASSES.stream().map(JavaClass::getPackageName).distinct())
        .contains(PURE)
        .allSatisfy(
            name ->
                assertThat(Path.of("src/main/java", name.replace('.', '/'), "package-info.java"))
                    .content()
                    .startsWith("/**")
                    .contains("@NullMarked"));
  }

  @Test
  void noPackagesImportEachOther() {
    slices().matching("dev.podwright.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void noPackagesImportEachOtherThroughTheirSubpackages() {
    slices().matching("dev.podwright.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void purePackagesImportOnlyPureOnes() {
    noClasses()
        .that()
        .resideInAnyPackage(PURE)
        .should()
        .dependOnClassesThat(resideInAPackage("dev.podwright..").and(resideOutsideOfPackages(PURE)))
        .check(CLASSES);
  }

  @Test
  void featuresDoNotImportEachOther() {
    for (String own : FEATURES) {
      noClasses()
          .that()
          .resideInAPackage(own)
          .should()
          .dependOnClassesThat(resideInAnyPackage(FEATURES).and(resideOutsideOfPackages(own)))
          .check(CLASSES);
    }
  }

  @Test
  void theCoreDoesNoIoAndReadsNoClock() {
    noClasses()
        .that()
        .resideInAnyPackage(PURE)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            // These few work in memory. The libraries that read certificates ask for them.
            "java\\.io\\.(?!ByteArrayInputStream|String(Reader|Writer)|(Unchecked)?IOException).*")
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage(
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
    // PartialPodValidator only reads the model's field names and types, to check a policy.
    noClasses()
        .that()
        .doNotHaveSimpleName("PartialPodValidator")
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

  /** A compiled policy would make a cycle of packages. This keeps their CRD types out too. */
  @Test
  void theEngineNamesNoFeature() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.podwright.engine", "dev.podwright.policy")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "dev\\.podwright\\.api\\.(ImagePolicy|CuratedImage|StartupHook|NamespaceHook|Hook|PodDefaults|TrainerOverride|NodeHealth|NodeWarmup|SourceBundle|BundleRef).*")
        .check(CLASSES);
  }

  @Test
  void featuresKnowNothingOfStagesModesOrExceptions() {
    noClasses()
        .that()
        .resideInAnyPackage(FEATURES)
        .or()
        .resideInAPackage("dev.podwright.injection")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Stage.class, Mode.class, CompiledPolicyException.class)
        .check(CLASSES);
  }
}
