package dev.podwright.k8s.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.NodeHealthPolicyStatus;
import dev.podwright.api.SourceBundleStatus;
import dev.podwright.k8s.Resource;
import dev.podwright.support.RecordingApiServer;
import dev.podwright.support.ReleasedStatus;
import dev.podwright.support.Yaml;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.node.ObjectNode;

class StatusesTest {
  private final RecordingApiServer server = new RecordingApiServer();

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
    assertThat(Statuses.write(server.cluster(), Resource.SOURCE_BUNDLES, object, status)).isFalse();
    assertThat(server.requests).isEmpty();
  }

  @Test
  void aChangedStatusIsWritten() {
    var ready = Statuses.read(ReleasedStatus.object("bundle-ready"), SourceBundleStatus.class);
    assertThat(
            Statuses.write(
                server.cluster(),
                Resource.SOURCE_BUNDLES,
                ReleasedStatus.object("bundle-failed"),
                ready))
        .isTrue();
    assertThat(server.calls())
        .containsExactly("PATCH apis/podwright.dev/v1/sourcebundles/code/status");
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
