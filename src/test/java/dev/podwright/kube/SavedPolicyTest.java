package dev.podwright.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.feature.images.CompiledImagePolicy;
import dev.podwright.injection.HelperImage;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.Catalog;
import dev.podwright.support.RecordingApiServer;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class SavedPolicyTest {
  private static final PolicyCompiler COMPILER = Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED);
  private static final HelperImage HELPER = Reviews.helper("a.io/podwright:1");

  private static ObjectNode saved(int generation, String spec) {
    ObjectNode object = Yaml.object(Yaml.imagePolicy("p", spec));
    object.withObject("/metadata").put("generation", generation);
    return object;
  }

  private static JsonNode status(SavedPolicy policy) {
    return Statuses.json(
        policy.status(new PolicyStatus(null, null, null, 3), HELPER, Instant.EPOCH));
  }

  @Test
  void anUnusableEditLeavesTheLastUsableSpecInForceEvenOnANewReplica() {
    SavedPolicy good = SavedPolicy.of(saved(1, "allow: [a.io]"), null, COMPILER);
    ObjectNode broken = saved(2, "allow: ['https://b.io']");
    assertThat(SavedPolicy.of(broken, good, COMPILER).inForce())
        .isPresent()
        .isEqualTo(good.inForce());
    assertThat(
            status(SavedPolicy.of(broken, null, COMPILER))
                .at("/conditions/0/message")
                .stringValue())
        .startsWith("The policy is not in force. spec.allow[0]");

    SavedPolicy restarted = SavedPolicy.of(broken.set("status", status(good)), null, COMPILER);
    assertThat(restarted.inForce()).isEqualTo(good.inForce());
    assertThat(status(restarted).at("/conditions/0/message").stringValue())
        .startsWith("Its last usable spec stays in force.");
  }

  @Test
  void anUnchangedStatusKeepsItsTimes() {
    SavedPolicy policy = SavedPolicy.of(saved(1, "allow: [b.io]"), null, COMPILER);
    PolicyStatus stored =
        Statuses.read(Json.object().set("status", status(policy)), PolicyStatus.class);
    assertThat(stored.violations()).as("the scan's count").isEqualTo(3);
    assertThat(policy.status(stored, HELPER, Instant.now())).isEqualTo(stored);
  }

  @Test
  void aStatusIsWrittenOnceForEachGenerationAndAgainAfterAFailure() {
    var server = new RecordingApiServer();
    var writer = new PolicyStatusWriter(server.cluster(), HELPER);
    ObjectNode object = saved(1, "allow: [b.io]");
    SavedPolicy policy = SavedPolicy.of(object, null, COMPILER);
    for (int status : List.of(409, 200, 200)) {
      server.answer(request -> status);
      writer.update(CompiledImagePolicy.TYPE, object, policy, Instant.EPOCH);
    }
    assertThat(server.requests).hasSize(2);

    object.set("status", server.requests.get(1).body().get("status"));
    new PolicyStatusWriter(server.cluster(), HELPER)
        .update(CompiledImagePolicy.TYPE, object, policy, Instant.now());
    assertThat(server.requests).as("after a restart").hasSize(2);
  }

  @Test
  void everyWarmUpSampleIsAValidSpec() {
    assertThat(COMPILER.types().stream().filter(type -> !PolicyWarmUp.sampleSpec(type).isEmpty()))
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(
                        COMPILER
                            .compileSaved(
                                type.resource()
                                    .newObject()
                                    .set("spec", PolicyWarmUp.sampleSpec(type)))
                            .problems())
                    .isEmpty());
  }
}
