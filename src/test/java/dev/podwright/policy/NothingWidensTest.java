package dev.podwright.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.text.Problem;
import dev.podwright.catalog.Catalog;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** An empty list, a reference to nothing or a mistake never lets in more. */
class NothingWidensTest {
  private static final PolicyCompiler COMPILER = Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED);

  private static ObjectNode saved(String kind, String spec) {
    return Yaml.object(Yaml.policy(kind, "p", "{" + spec + "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
match: {namespaces: []}                               | spec.match.namespaces
match: {namespaces: null}                             | spec.match.namespaces
match: {}                                             | spec.match
match: null                                           | spec.match
match: {namespaces: [a], podSelector: {}}             | spec.match.podSelector
match: {namespaceSelector: {matchLabels: {}}}         | spec.match.namespaceSelector.matchLabels
match: {podSelector: {matchExpressions: []}}          | spec.match.podSelector.matchExpressions
images: null                                          | spec.images
""")
  void anExceptionWithAnEmptyConditionIsRefusedAndLiftsNothing(String condition, String field) {
    ObjectNode exception =
        saved(
            "PolicyException", "reason: r, policies: [{kind: ImagePolicy, name: a}], " + condition);
    assertThat(COMPILER.compile(exception).problems())
        .extracting(Problem::field)
        .containsExactly(field);
    assertThat(COMPILER.compileReadablePart(exception)).isEmpty();
  }

  @Test
  void anEmptyOverridableDoesNotSilentlyLockNothing() {
    assertThat(
            COMPILER
                .compile(
                    saved("PodDefaults", "podConfig: {spec: {hostname: a}}, overridable: null"))
                .problems())
        .extracting(Problem::field)
        .containsExactly("spec.overridable");
  }

  @Test
  void excludingNoNamespacesExcludesNothing() {
    ObjectNode pod = Yaml.podOf("b.io/x:1");
    Meta.setLabel(pod, "a", "b");
    assertThat(
            Reviews.under(
                    Yaml.imagePolicy(
                        "p",
                        "allow: [a.io]\nexclude: {namespaces: [], podSelector: {matchLabels: {a: b}}}"))
                .create(pod)
                .denials())
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
"""
ImagePolicy | allow: [a.io], attest: [{}]                          | true  | false
ImagePolicy | allow: [a.io], verify: [{}]                          | false | false
ImagePolicy | allow: [a.io, 'b.io/UPPER CASE']                     | true  | false
ImagePolicy | allow: [a.io], rewrite: [{from: b.io}]               | true  | false
ImagePolicy | allow: [a.io], match: {namespaces: [Bad_]}           | true  | false
ImagePolicy | allow: [a.io], exclude: {namespaces: ['*'], new: 1}  | true  | false
ImagePolicy | allow: [a.io], mode: Later                           | true  | false
ImagePolicy | allow: ['not a pattern']                             | false | false
ImagePolicy | deny: ['not a pattern']                              | false | false
ImagePolicy | attest: [{}]                                         | false | false
ImagePolicy | attest: [{}], match: {namespaces: [other]}           | true  | true
ImagePolicy | attest: [{}], mode: Warn                             | true  | true
PodDefaults | podConfig: {spec: {hostname: a}}, locked: [spec.typo] | false | false
""")
  void whatCanBeReadOfAPolicyIsEnforcedAndOtherwiseItRefusesItsPods(
      String kind, String spec, boolean admitsA, boolean admitsB) {
    assertThat(COMPILER.compileSaved(saved(kind, spec)).policy()).isEmpty();
    var reviews =
        new Reviews(
            Policies.of(List.of(COMPILER.compileReadablePart(saved(kind, spec)).orElseThrow())));
    assertThat(reviews.create(Yaml.podOf("a.io/x:1")).denials())
        .hasSize(admitsA ? 0 : 1)
        .allMatch(denial -> denial.startsWith(kind + "/p: "));
    assertThat(reviews.create(Yaml.podOf("b.io/x:1")).denials()).hasSize(admitsB ? 0 : 1);
  }

  @ParameterizedTest
  @CsvSource({
    "*.azurecr.io/team,1",
    "acme*.azurecr.io,1",
    "*,1",
    "*.io,1",
    "*.dkr.ecr.*.amazonaws.com,1",
    "*-docker.pkg.dev,1",
    "acme.azurecr.io,0",
    "*.corp.example.com,0",
    "123456789012.dkr.ecr.*.amazonaws.com,0",
    "*-docker.pkg.dev/acme,0"
  })
  void aWildcardOverASharedDomainGetsAWarning(String pattern, int warnings) {
    assertThat(COMPILER.compile(saved("ImagePolicy", "allow: ['" + pattern + "']")).warnings())
        .hasSize(warnings);
  }

  @Test
  void theRuleThatSpellsOutMoreOfTheHostWins() {
    assertThat(
            Yaml.image(
                Reviews.under(
                        Yaml.imagePolicy(
                            "p",
                            "rewrite: [{from: '*', to: m.io/any}, {from: '*.azurecr.io', to: m.io/acr}]"))
                    .create(Yaml.podOf("a.azurecr.io/x:1"))
                    .admitted()))
        .isEqualTo("m.io/acr/x:1");
  }
}
