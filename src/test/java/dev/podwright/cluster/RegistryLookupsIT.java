package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** It counts the webhook's lookups, and so runs alone. */
@Isolated
@OnControlPlane
class RegistryLookupsIT extends InNamespace {
  @Test
  void ifExistsAsksTheMirrorAndPinningAsksOnceForManyPods() {
    images.push("pinned", true, Map.of());
    applyPolicies(mirrorPolicy().replace("/'}]", "/', ifExists: true}]") + "  pinDigest: true");
    assertThat(send(Yaml.podOf("old.test/podwright-test/absent:1"), "create").refused())
        .contains(
            "was not rewritten because the mirror does not have " + images.reference("absent"));

    List<Double> before = cluster.metric("podwright_registry_lookups_total");
    String admitted =
        send(
                (Yaml.podOf("old.test" + Images.path("pinned")) + "\n---\n").repeat(50),
                "create",
                "--dry-run=server",
                "-o",
                "jsonpath={.spec.containers[0].image}{\"\\n\"}")
            .ok();
    assertThat(admitted.lines())
        .hasSize(50)
        .containsOnly(images.reference("pinned") + "@" + images.digest("pinned"));
    List<Double> after = cluster.metric("podwright_registry_lookups_total");
    assertThat(IntStream.range(0, after.size()).mapToObj(i -> after.get(i) - before.get(i)))
        .as("for each replica that was asked, the tag and then its manifest")
        .contains(2.0)
        .isSubsetOf(0.0, 2.0);
  }
}
