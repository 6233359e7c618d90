package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes CuratedImages that are deleted with the test, and reads their status. */
abstract class OnCuratedImages extends InNamespace {
  static final String PREPULL = "podwright-prepull";

  ObjectNode curated(String name, String spec) {
    ObjectNode object = Yaml.object(Yaml.policy("CuratedImage", policyName(name), spec));
    Meta.setLabel(object, LABEL, namespace);
    return object;
  }

  void curate(String name, String spec) {
    send(curated(name, spec), "apply").ok();
  }

  JsonNode status(String name) {
    return get("curatedimage/" + policyName(name)).path("status");
  }

  JsonNode awaitStatus(String name, String field, String value) {
    TestCluster.eventually(
        () -> {
          JsonNode status = status(name);
          assertThat(Json.text(status, field)).as("%s of %s", field, status).isEqualTo(value);
        });
    return status(name);
  }

  void awaitEvent(String name, String... words) {
    TestCluster.eventually(
        () ->
            assertThat(
                    cluster
                        .kubectl(
                            "events", "-n", "default", "--for=curatedimage/" + policyName(name))
                        .ok())
                .contains(words));
  }

  String daemonSet(String name) {
    return "daemonset/prepull-" + policyName(name);
  }

  void awaitNoDaemonSet(String name) {
    TestCluster.eventually(
        () ->
            assertThat(cluster.api().get(cluster.api().path(PREPULL, daemonSet(name))).status())
                .isEqualTo(404));
  }
}
