package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** The controller's Events about one node, from now on. */
final class NodeEvents {
  private final TestCluster cluster;
  private final String node;
  private final Instant start = Instant.now();

  NodeEvents(TestCluster cluster, String node) {
    this.cluster = cluster;
    this.node = node;
  }

  /** Each as "reason: message", in order. */
  List<String> all() {
    return cluster
        .api()
        .list(
            "default",
            "events",
            "fieldSelector=reportingComponent=podwright.dev/controller,involvedObject.name=" + node)
        .stream()
        .filter(event -> Json.instant(event.path("eventTime")).orElseThrow().isAfter(start))
        .sorted(Comparator.comparing(event -> Json.text(event, "eventTime")))
        .map(event -> Json.text(event, "reason") + ": " + Json.text(event, "message"))
        .toList();
  }

  List<String> reasons() {
    return all().stream().map(event -> event.split(":", 2)[0]).toList();
  }

  void await(String reason, String... words) {
    TestCluster.eventually(
        () ->
            assertThat(all())
                .anySatisfy(event -> assertThat(event).startsWith(reason + ": ").contains(words)));
  }
}
