package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Pods that run beside a second mutating webhook. As vault-env does, it moves each command behind a
 * program of its own. As Istio does, it adds a sidecar and fills in the image {@code auto}.
 */
class NeighboursIT extends InNamespace {
  private String patch(JsonNode pod) {
    List<String> operations = new ArrayList<>();
    JsonNode containers = pod.at("/spec/containers");
    for (int i = 0; i < containers.size(); i++) {
      JsonNode container = containers.get(i);
      String path = "/spec/containers/" + i;
      if (Json.text(container, "image").equals("auto")) {
        operations.add(
            "{op: replace, path: %s/image, value: '%s'}".formatted(path, entrypointImage()));
      } else if (container.has("command")) {
        List<String> words = new ArrayList<>(Json.strings(container.get("command")));
        words.addAll(Json.strings(container.path("args")));
        operations.add("{op: add, path: %s/args, value: %s}".formatted(path, Json.array(words)));
        operations.add("{op: add, path: %s/command, value: [env, OTHER=wrapped]}".formatted(path));
      }
    }
    operations.add(
        "{op: add, path: /spec/containers/-, value: {name: sidecar, image: '%s'}}"
            .formatted(entrypointImage()));
    return operations.toString();
  }

  /** Under the name that the policy rewrites. */
  private String entrypointImage() {
    return "old.test" + Images.path(namespace);
  }

  /** The API server calls mutating webhooks in the order of their configurations' names. */
  @ParameterizedTest
  @ValueSource(strings = {"a-before", "z-after"})
  void eachHookRunsOnceAndThenTheOtherProgramAndTheWorkload(String order) throws IOException {
    cluster.requireTestbed();
    images.push(
        namespace,
        true,
        Map.of("run", "echo \"image $HOOK ${OTHER-} $*\""),
        "--entrypoint=sh,/run",
        "--cmd=default");
    Storage storage = Storage.create(this, "ReadWriteMany");
    String digest = storage.place(Storage.tree("main.sh", "echo \"bundle $HOOK $OTHER $*\""));
    applyPolicies(mirrorPolicy(), hook("h", "echo hook; export HOOK=seen", ""));
    try (var other = new TestWebhook(cluster, (path, request) -> patch(request.get("object")))) {
      ObjectNode configuration = other.forNewPods(order + "-" + namespace, namespace);
      cluster.api().create("", configuration).ok();
      try {
        TestCluster.eventually(
            () -> assertThat(dryRun(Yaml.podOf("old.test/x")).at("/spec/containers")).hasSize(2));
        ObjectNode job =
            Yaml.workload(
                "Job",
                pod(
                    """
                    containers:
                    - {name: bundle, image: SHELL_IMAGE, command: [replaced, too], args: [kept]}
                    - {name: command, image: SHELL_IMAGE, command: [sh, -c], args: ['echo "command $HOOK $OTHER"']}
                    - {name: entrypoint, image: '%1$s', args: [own]}
                    - {name: placeholder, image: auto}
                    """
                        .formatted(entrypointImage())));
        send(
                Yaml.annotated(
                    job, "source-bundle", digest, "source-claim", "data", "entrypoint", "main.sh"),
                "create")
            .ok();
        assertThat(kubectl("wait", "--for=condition=Complete", "job/p", "--timeout=2m").status())
            .as(() -> kubectl("events").out())
            .isZero();
      } finally {
        cluster.api().delete("", configuration).ok();
      }
    }
    Map.of(
            "bundle", "bundle seen wrapped kept",
            "command", "command seen wrapped",
            "entrypoint", "image seen wrapped own",
            "placeholder", "image seen  default",
            "sidecar", "image seen  default")
        .forEach(
            (container, line) ->
                assertThat(kubectl("logs", "job/p", "-c", container).ok())
                    .as(container)
                    .isEqualTo("hook\n" + line + "\n"));
  }
}
