package dev.podwright.catalog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.api.Match;
import dev.podwright.api.Mode;
import dev.podwright.api.PolicySpec;
import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.engine.Decision;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.files.PolicyFiles;
import dev.podwright.k8s.Resource;
import dev.podwright.policy.Applied;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.Lookups;
import dev.podwright.review.Reviewer;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import dev.podwright.workload.TemplatePath;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** Follows the two recipes of docs/development.md, and sees that nothing else had to change. */
class CatalogTest {
  public record RuntimePolicySpec(
      @Override Mode mode,
      @Override Integer priority,
      @Override Match match,
      @Override Match exclude,
      @Required String runtimeClass)
      implements PolicySpec {}

  static final class RuntimePolicy extends CustomResource<RuntimePolicySpec, PolicyStatus> {}

  record CompiledRuntimePolicy(@Override Header header, String runtimeClass) implements Policy {
    static final PolicyType<RuntimePolicySpec> TYPE =
        PolicyType.of(
            RuntimePolicy.class,
            "runtimepolicies",
            RuntimePolicySpec.class,
            draft ->
                Optional.of(new CompiledRuntimePolicy(draft.header(), draft.spec().runtimeClass())),
            PolicyType.Trait.EXCEPTABLE);
  }

  record RuntimeFeature(PodReview review) implements Feature {
    @Override
    public void mutate() {
      for (Applied<CompiledRuntimePolicy> policy : review.policies(CompiledRuntimePolicy.class)) {
        String wanted = policy.policy().runtimeClass();
        review.describeChange(
            policy, change -> change.at("spec.runtimeClassName", wanted).saying("would be set"));
        review.pod().spec().put("runtimeClassName", wanted);
        review.changedBy(policy.id());
      }
    }

    @Override
    public void check() {
      for (Applied<CompiledRuntimePolicy> policy : review.policies(CompiledRuntimePolicy.class)) {
        if (review.pod().spec().has("hostPID")) {
          review.deny(
              policy,
              Finding.denial(Finding.Reason.VIOLATION, policy.id())
                  .at("spec.hostPID", "true")
                  .saying("escapes the sandbox", "Remove it."));
        }
      }
    }
  }

  private static final Catalog CATALOG =
      new Catalog(
          Stream.concat(
                  Catalog.STANDARD.entries().stream(),
                  Stream.of(
                      new Catalog.Entry(
                          pod -> new RuntimeFeature(pod.review()), CompiledRuntimePolicy.TYPE)))
              .toList());

  private static Decision review(WorkloadKinds kinds, ObjectNode object, String... documents) {
    Policies policies =
        PolicyFiles.load(
            List.of(new SourceFile("policy.yaml", String.join("\n---\n", documents))),
            CATALOG.compiler(ScriptSyntax.UNCHECKED));
    return new Reviewer(CATALOG.pipeline(Reviews.helper(Reviews.HELPER)), kinds, Lookups.OFFLINE)
        .review(
            Stage.OFFLINE,
            Submission.create(kinds.of(object).orElseThrow(), "research", object),
            policies,
            Duration.ofMinutes(1),
            Runnable::run)
        .join();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
mode: Enforce                | other   | gvisor | DENY
mode: Warn                   | other   | ''     | WARN WARN
mode: Audit                  | other   | ''     | AUDIT AUDIT
mode: Enforce                | sandbox | ''     | EXCEPTED EXCEPTED
'match: {namespaces: [web]}' | other   | ''     | ''
""")
  void aNewKindOfPolicyGetsModesSelectionAndExceptions(
      String field, String excepted, String runtimeClass, String levels) {
    ObjectNode pod = Yaml.podOf("x");
    Yaml.spec(pod).put("hostPID", true);
    Decision decision =
        review(
            WorkloadKinds.STANDARD,
            pod,
            Yaml.policy("RuntimePolicy", "sandbox", "runtimeClass: gvisor\n" + field),
            Yaml.policy(
                "PolicyException",
                "e",
                "reason: r\npolicies: [{kind: RuntimePolicy, name: " + excepted + "}]"));
    assertThat(Json.text(decision.object(), "spec", "runtimeClassName")).isEqualTo(runtimeClass);
    assertThat(
            decision.findings().stream()
                .map(finding -> finding.level().name())
                .collect(joining(" ")))
        .isEqualTo(levels);
  }

  @Test
  void aNewKindOfPolicyIsValidated() {
    assertThatThrownBy(
            () ->
                review(
                    WorkloadKinds.STANDARD,
                    Yaml.podOf("x"),
                    Yaml.policy("RuntimePolicy", "p", "runtimeClas: a")))
        .hasMessageContaining(
            "spec.runtimeClas: is not a known field. Did you mean \"runtimeClass\"?");
  }

  @Test
  void aNewKindOfWorkloadIsOneRowAndKeepsTheRolesOfEmbeddedRayFields() {
    var row =
        new WorkloadKind(
            new Resource("example.com/v1", "Serving", "servings"),
            WorkloadKind.Nature.OPERATED,
            List.of(TemplatePath.declared("spec.ray.headGroupSpec.template")));
    ObjectNode serving =
        Yaml.object(
            "{apiVersion: example.com/v1, kind: Serving, spec: {ray: {headGroupSpec: {template: {spec: {containers: [{name: head, image: 'a.io/x:1'}]}}}}}}");
    Decision decision =
        review(
            WorkloadKinds.STANDARD.with(List.of(row)),
            serving,
            Yaml.imagePolicy("m", "rewrite: [{from: a.io, to: m.io}]"),
            Yaml.hook("h", "script: x"));
    assertThat(
            decision.object().at("/spec/ray/headGroupSpec/template/spec/containers/0").toString())
        .contains("m.io/x:1", "/podwright/start.sh", "KUBERAY_GEN_RAY_START_CMD");
  }
}
