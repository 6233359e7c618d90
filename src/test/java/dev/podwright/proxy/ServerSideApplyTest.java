package dev.podwright.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.patch.StrategicMergePatch;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** An apply to a Deployment that exists, on an API server whose dry runs the test scripts. */
class ServerSideApplyTest extends OnFakeCluster {
  private static final String IMAGE = "/spec/template/spec/containers/0/image";

  private final ObjectNode stored = Yaml.workload("Deployment", Yaml.podOf("new.test/x:1"));

  @BeforeEach
  void startProxy() throws IOException {
    stored.withObject("/metadata").put("name", "web").put("resourceVersion", "7");
    policies =
        Optional.of(
            Yaml.policies(
                Yaml.imagePolicy(
                    "p", "allow: [new.test]\nrewrite: [{from: old.test, to: new.test}]")));
    start();
  }

  /** {@code dryRun} edits what the API server says that the apply would store. */
  private Answered apply(String image, Consumer<ObjectNode> dryRun) throws IOException {
    server =
        (request, raw) -> {
          ObjectNode result = StrategicMergePatch.apply(stored, Json.objectOrEmpty(request.body()));
          if (request.uri().contains("dryRun")) {
            dryRun.accept(result);
          }
          raw.response().end(result.toString());
        };
    return call(
        "PATCH /apis/apps/v1/namespaces/ns/deployments/web?fieldManager=me",
        "spec: {template: {spec: {containers: [{name: main, image: '%s'}]}}}".formatted(image),
        "Content-Type: application/apply-patch+yaml");
  }

  private List<ObjectNode> applied() {
    return writes().stream()
        .filter(request -> !request.uri().contains("dryRun"))
        .map(request -> Json.objectOrEmpty(request.body()))
        .toList();
  }

  @Test
  void aPartialConfigurationIsMutatedBeforeItsDryRunAndStaysPartial() throws IOException {
    assertThat(apply("old.test/x:2", result -> {}).status()).isEqualTo(200);
    assertThat(writes())
        .hasSize(2)
        .allSatisfy(
            request -> {
              ObjectNode sent = Json.objectOrEmpty(request.body());
              assertThat(sent.at("/spec/template/spec/containers"))
                  .isEqualTo(
                      Yaml.object("list: [{name: main, image: 'new.test/x:2'}]").get("list"));
              assertThat(Json.text(sent, "metadata", "resourceVersion")).isEqualTo("7");
            });
  }

  @Test
  void whatOnlyTheDryRunShowsIsMutatedToo() throws IOException {
    apply(
        "new.test/x:2",
        result -> {
          if (!result.at("/spec/template/spec").has("initContainers")) {
            Yaml.spec(result)
                .putArray("initContainers")
                .addObject()
                .put("name", "added")
                .put("image", "old.test/y:1");
          }
        });
    assertThat(applied())
        .singleElement()
        .satisfies(
            sent ->
                assertThat(Json.text(sent.at("/spec/template/spec/initContainers/0/image")))
                    .isEqualTo("new.test/y:1"));
  }

  @Test
  void theDryRunDecidesAndNotTheEstimate() throws IOException {
    assertThat(
            apply("new.test/x:2", result -> Yaml.container(result).put("image", "other.test/x:1"))
                .status())
        .isEqualTo(403);
    assertThat(applied()).isEmpty();

    assertThat(
            apply("other.test/x:1", result -> Yaml.container(result).put("image", "new.test/x:3"))
                .status())
        .isEqualTo(200);
    assertThat(applied())
        .singleElement()
        .satisfies(sent -> assertThat(Json.text(sent.at(IMAGE))).isEqualTo("other.test/x:1"));
  }

  @Test
  void anApplyThatNeverSettlesIsAConflict() throws IOException {
    var tag = new AtomicInteger();
    Answered answer =
        apply(
            "new.test/x:2",
            result -> Yaml.container(result).put("image", "old.test/y:" + tag.incrementAndGet()));
    assertThat(answer.status()).isEqualTo(409);
    assertThat(answer.message()).contains("Use client-side apply");
    assertThat(applied()).isEmpty();
  }
}
