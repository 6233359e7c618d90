package dev.podwright.bundles.admission;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.patch.JsonDiff;
import dev.podwright.support.Operators;
import dev.podwright.support.Reviews;
import dev.podwright.support.Yaml;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** Any pod can ask the webhook about any namespace, so no answer may hold a URL's query or user. */
class SecretAddressTest {
  private static final String URL = "https://store.example/code.zip?sig=SECRET";

  private final ObjectNode bundle =
      Yaml.sourceBundle("code", Reviews.DIGEST, "{url: '" + URL + "'}");
  private final ObjectNode job =
      Yaml.annotated(Yaml.workload("Job", Yaml.podOf("x")), "source-bundle", "code");

  @Test
  void neitherTheRecordNorAWarningHasIt() {
    bundle
        .putObject("status")
        .put("phase", "Failed")
        .put("message", "cannot fetch " + URL + " or https://me:SECRET@store.example/a");
    Reviews.Outcome outcome = Reviews.under().with(bundle).create(job);
    assertThat(outcome.admitted().toString()).contains(Reviews.DIGEST).doesNotContain("SECRET");
    assertThat(outcome.warnings())
        .anyMatch(warning -> warning.contains("cannot fetch"))
        .noneMatch(warning -> warning.contains("SECRET"));
  }

  @Test
  void anOwnerThatHasItDoesNotPassItOn() {
    String records = BundleRef.annotation(Map.of("code", BundleRef.of(bundle.get("spec"))));
    ObjectNode owner = Yaml.annotated(Operators.rayJob("x"), "source-records", records);
    for (String asked : List.of("code", "")) {
      ObjectNode cluster = Operators.rayCluster(Yaml.annotated(owner, "source-bundle", asked));
      cluster.withObject("/metadata").remove("annotations");
      assertThat(
              Reviews.under()
                  .with(owner, cluster)
                  .create(Operators.rayPod(cluster, "head", "ray start"))
                  .admitted()
                  .toString())
          .contains("source-records")
          .doesNotContain("SECRET");
    }
  }

  @Test
  void aMultiKueueJobThatNeedsItIsRefusedWithTheRemedy() {
    job.withObject("/spec").put("managedBy", "kueue.x-k8s.io/multikueue");
    assertThat(Reviews.under().with(bundle).create(job).denials())
        .singleElement()
        .asString()
        .contains("has a url with a query", "--oci")
        .doesNotContain("SECRET");
  }

  @Test
  void aPodOfAJobThatAlreadyHasItKeepsItsRecord() {
    String records = BundleRef.annotation(Map.of("code", BundleRef.of(bundle.get("spec"))));
    ObjectNode pod =
        Yaml.annotated(Yaml.podOf("x"), "source-bundle", "code", "source-records", records);
    ObjectNode admitted = Reviews.under().create(pod).admitted();
    assertThat(Meta.annotation(admitted, Annotations.SOURCE_RECORDS)).isEqualTo(records);
    assertThat(JsonDiff.between(pod, admitted).toString())
        .contains(BundleRef.GATE)
        .doesNotContain("SECRET");
  }
}
