package dev.podwright.k8s.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.NodeHealthPolicyStatus;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.base.json.Json;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.reconcile.StatusWriter;
import dev.podwright.support.ControllerHarness;
import dev.podwright.support.ReleasedStatus;
import dev.podwright.support.Yaml;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class StatusesTest {
  private final ControllerHarness harness = new ControllerHarness();
  private final StatusWriter writer = new StatusWriter(harness.cluster);

  static Stream<Arguments> released() {
    return Stream.of(
        Arguments.of("bundle-staging", SourceBundleStatus.class),
        Arguments.of("bundle-failed", SourceBundleStatus.class),
        Arguments.of("bundle-ready", SourceBundleStatus.class),
        Arguments.of("curated-image", CuratedImageStatus.class),
        Arguments.of("node-health-policy", NodeHealthPolicyStatus.class));
  }

  @ParameterizedTest
  @MethodSource("released")
  void aReleasedStatusIsReadWholeAndNotWrittenAgain(String name, Class<? extends Record> type) {
    ObjectNode object = ReleasedStatus.object(name);
    Record status = Statuses.read(object, type);
    assertThat(Statuses.json(status)).isEqualTo(object.get("status"));
    assertThat(writer.writeIfUnchanged(Resource.SOURCE_BUNDLES, object, status).join()).isFalse();
    assertThat(harness.takeRequests()).isEmpty();
  }

  @Test
  void aSharedStatusKeepsTheFieldsOfItsOtherWriters() {
    ObjectNode failed = ReleasedStatus.object("bundle-failed");
    failed.withObject("/status").put("anotherWriters", 1);
    ObjectNode bundle = harness.put(Resource.SOURCE_BUNDLES, failed);
    ObjectNode ready = ReleasedStatus.object("bundle-ready");

    writer
        .writeIfUnchanged(
            Resource.SOURCE_BUNDLES, bundle, Statuses.read(ready, SourceBundleStatus.class))
        .join();

    assertThat(harness.get(Resource.SOURCE_BUNDLES, "code").get("status"))
        .isEqualTo(ready.withObject("/status").put("anotherWriters", 1));
  }

  @Test
  void anObjectThatWasReplacedOrChangedIsNotWrittenTo() {
    ObjectNode read = harness.put(Resource.SOURCE_BUNDLES, ReleasedStatus.object("bundle-failed"));
    var failed = Statuses.read(read, SourceBundleStatus.class);
    var ready = Statuses.read(ReleasedStatus.object("bundle-ready"), SourceBundleStatus.class);

    harness.edit(Resource.SOURCE_BUNDLES, "code", "metadata: {uid: another}");

    assertThat(writer.writeIfUnchanged(Resource.SOURCE_BUNDLES, read, ready))
        .isCompletedExceptionally();
    assertThatThrownBy(
            () -> writer.write(Resource.SOURCE_BUNDLES, ObjectRef.of(read), failed, ready))
        .hasMessageEndingWith("(HTTP 422)");
    assertThat(harness.get(Resource.SOURCE_BUNDLES, "code").get("status"))
        .isEqualTo(read.get("status"));
  }

  /**
   * The API server ignores a UID in a merge patch to a status, so only a test operation guards it.
   */
  @Test
  void aWholeStatusIsReplacedAfterATestOfTheUid() {
    ObjectNode failed = ReleasedStatus.object("bundle-failed");
    failed.withObject("/status").put("files", "unreadable");
    ObjectRef bundle = ObjectRef.of(harness.put(Resource.SOURCE_BUNDLES, failed));
    ObjectNode staging = ReleasedStatus.object("bundle-staging");
    writer.update(
        Resource.SOURCE_BUNDLES,
        bundle,
        SourceBundleStatus.class,
        stored -> Statuses.read(staging, SourceBundleStatus.class));
    assertThat(harness.server.requests)
        .last()
        .extracting(request -> request.body().get(0))
        .isEqualTo(
            Json.object()
                .put("op", "test")
                .put("path", "/metadata/uid")
                .put("value", bundle.uid()));
    assertThat(harness.get(Resource.SOURCE_BUNDLES, "code").get("status"))
        .isEqualTo(staging.get("status"));
  }

  @Test
  void aNewerVersionsFieldsAndPhasesDoNotStopTheRead() {
    var status =
        Statuses.read(
            Yaml.object("status: {phase: Archived, tier: cold, files: 2}"),
            SourceBundleStatus.class);
    assertThat(Statuses.json(status)).isEqualTo(Yaml.object("files: 2"));
  }

  @Test
  void aBrokenFieldIsUnsetAndTheRestAreRead() {
    var status =
        Statuses.read(
            Yaml.object("status: {attempts: 99999999999, conditions: x, files: 2}"),
            SourceBundleStatus.class);
    assertThat(Statuses.json(status)).isEqualTo(Yaml.object("files: 2"));
    assertThat(Statuses.time("+1000000000-01-01T00:00:00Z")).isEmpty();
  }
}
