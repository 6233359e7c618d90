package dev.podwright.cluster;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.support.Needs;
import dev.podwright.support.RunningProxy;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The cluster's namespace that no webhook sees, and a personal proxy in front of it. */
final class Unreviewed implements AutoCloseable {
  static final String NAMESPACE = "pw-unreviewed";
  static final String MIRROR = "mcr.microsoft.com/mirror/docker/library/";

  /** No policy applies to a pod with the label "free". */
  static final String POLICIES =
      Stream.of(
              Yaml.imagePolicy(
                  "mirror",
                  "allow: [mcr.microsoft.com]\nrewrite: [{from: docker.io/library, to: mcr.microsoft.com/mirror/docker/library}]\n%s"),
              Yaml.hook("greet", "script: export GREETING=hello-from-the-hook\n%s"),
              Yaml.policy(
                  "PodDefaults",
                  "cache",
                  "podConfig: {spec: {containers: [{name: '*', env: [{name: HF_HOME, value: /hf}]}]}}\n%s"),
              Yaml.imagePolicy("no-latest", "mode: Warn\nforbidTags: [latest]\n%s"))
          .map(
              policy ->
                  policy.replace("%s", "exclude: {podSelector: {matchLabels: {free: 'yes'}}}"))
          .collect(joining("\n---\n"));

  final TestCluster cluster;

  /** It begins the name of whatever a test creates. */
  final String prefix = "t" + UUID.randomUUID().toString().substring(0, 6) + "-";

  final Path folder;
  final RunningProxy proxy;

  Unreviewed(TestCluster cluster, Path folder, String... flags) throws IOException {
    this.cluster = cluster;
    cluster.requireTestbed();
    this.folder = folder;
    cluster.createNamespace(NAMESPACE, Map.of());
    this.proxy = start(cluster, folder, POLICIES, adminConfig(cluster, folder), flags);
  }

  static Path adminConfig(TestCluster cluster, Path folder) throws IOException {
    return Files.writeString(
        folder.resolve("admin.json"),
        cluster.kubectl("config", "view", "--raw", "-o", "json").ok());
  }

  /** A kubeconfig for the cluster with these changes to its server, and this user. */
  static Path config(TestCluster cluster, Path file, ObjectNode server, ObjectNode user)
      throws IOException {
    ObjectNode config =
        (ObjectNode)
            Json.MAPPER.readTree(cluster.kubectl("config", "view", "--raw", "-o", "json").ok());
    config.withObject("/clusters/0/cluster").setAll(server);
    config.withObject("/users/0").set("user", user);
    return Files.writeString(file, config.toString());
  }

  static RunningProxy start(
      TestCluster cluster, Path folder, String policies, Path kubeconfig, String... flags)
      throws IOException {
    Files.createDirectories(folder);
    Path registries =
        Files.writeString(
            folder.resolve("registries.yaml"),
            "registries: {'*': " + cluster.registrySettings() + "}");

    return RunningProxy.start(
        folder,
        Stream.concat(
                Stream.of(
                    "--policies=" + Files.writeString(folder.resolve("policies.yaml"), policies),
                    "--kubeconfig=" + kubeconfig,
                    "--registries=" + registries,
                    "--helper-image=" + helperImage(cluster)),
                Stream.of(flags))
            .toList());
  }

  /** Not from the installation, which another test may have removed for a moment. */
  static String helperImage(TestCluster cluster) {
    JsonNode image =
        SourceFile.read(cluster.directory().resolve("etc/values.yaml"))
            .documents()
            .get(0)
            .root()
            .get("image");
    return Json.text(image, "repository") + ":" + Json.text(image, "tag");
  }

  /**
   * A command line that goes through a proxy. In it and in its input, "@" stands for the prefix.
   */
  ProcessBuilder command(Path kubeconfig, String program, String... arguments) {
    var builder =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(Needs.program(program), "-n", NAMESPACE),
                    Stream.of(arguments).map(this::named))
                .toList());
    builder.environment().putAll(Daemons.LAZY_GO_COLLECTOR);
    builder.environment().put("KUBECONFIG", kubeconfig.toString());
    builder.environment().put("KUBECACHEDIR", folder.resolve("cache").toString());
    return builder;
  }

  String named(String text) {
    return text.replace("@", prefix);
  }

  Shell.Result kubectl(String... arguments) {
    return Shell.run(command(proxy.kubeconfig(), "kubectl", arguments), "");
  }

  Shell.Result helm(String... arguments) {
    return Shell.run(command(proxy.kubeconfig(), "helm", arguments), "");
  }

  Shell.Result send(String manifest, String... arguments) {
    return Shell.run(
        command(
            proxy.kubeconfig(),
            "kubectl",
            Stream.concat(Stream.of(arguments), Stream.of("-f", "-")).toArray(String[]::new)),
        "---\n" + named(manifest));
  }

  /** Past the proxy. */
  Shell.Result direct(String input, String... arguments) {
    return Shell.run(
        command(folder.resolve("admin.json"), "kubectl", arguments), "---\n" + named(input));
  }

  ObjectNode get(String what) {
    KubeApi api = cluster.api();
    return (ObjectNode) api.get(api.path(NAMESPACE, named(what))).ok();
  }

  List<JsonNode> denials(String name) {
    return cluster
        .api()
        .list(
            NAMESPACE,
            "events",
            "fieldSelector=reason=PolicyDenied,involvedObject.name=" + named(name));
  }

  @Override
  public void close() {
    proxy.close();
    Stream<String> own =
        direct(
                "",
                "get",
                "jobs,cronjobs,deployments,pods,serviceaccounts,roles,rolebindings",
                "-o",
                "name")
            .ok()
            .lines()
            .filter(name -> name.contains("/" + prefix));
    direct(
            "",
            Stream.concat(
                    Stream.of("delete", "--wait=false", "--ignore-not-found", "pod/@none"), own)
                .toArray(String[]::new))
        .ok();
  }
}
