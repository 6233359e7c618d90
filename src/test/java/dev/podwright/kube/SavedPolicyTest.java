package dev.podwright.kube;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.injection.HelperImage;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.Catalog;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.time.Instant;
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
    return policy.status(Json.object(), HELPER, Instant.EPOCH);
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
    assertThat(policy.status(status(policy), HELPER, Instant.now())).isEqualTo(status(policy));
  }
}
