package dev.podwright.cluster;

import dev.podwright.support.QuickJvm;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Someone who has only the role {@code edit}, in one test's namespace, and a Docker login. */
record Researcher(InNamespace test, Path home) {
  /** The login is for the testbed's private registry, and comes from a credential helper. */
  static Researcher of(InNamespace test) {
    test.kubectl("create", "serviceaccount", "researcher").ok();
    test.kubectl(
            "create",
            "rolebinding",
            "researcher",
            "--clusterrole=edit",
            "--serviceaccount=" + test.namespace + ":researcher")
        .ok();
    ObjectNode config =
        Yaml.object(test.cluster.kubectl("config", "view", "--raw", "--flatten").ok());
    config.withObject("/contexts/0/context").put("namespace", test.namespace);
    ((ObjectNode) config.at("/users/0"))
        .putObject("user")
        .put("token", test.kubectl("create", "token", "researcher").ok().strip());
    Path home =
        Storage.tree(
                "kubeconfig",
                config.toString(),
                "config.json",
                "{\"credHelpers\": {\"private.registry.test\": \"test\"}}",
                "docker-credential-test",
                "#!/bin/sh\necho '{\"Username\": \"tester\", \"Secret\": \"correct-horse\"}'\n",
                "registries.yaml",
                """
                registries:
                  "*": {endpoint: "https://%1$s", caFile: %2$s/pki/ca.crt}
                  private.registry.test: {endpoint: "https://%1$s:5443"}
                """
                    .formatted(test.cluster.pushRegistry(), test.cluster.directory()))
            .toAbsolutePath();
    home.resolve("docker-credential-test").toFile().setExecutable(true);
    TestCluster.eventually(
        () -> test.kubectl("get", "jobs", "--kubeconfig=" + home + "/kubeconfig").ok());
    return new Researcher(test, home);
  }

  /** The flag that sends every registry's name to the testbed. */
  String registries() {
    return "--registries=" + home.resolve("registries.yaml");
  }

  ProcessBuilder command(Object... arguments) {
    var builder =
        new ProcessBuilder(
            Stream.concat(Stream.of("./podwright"), Stream.of(arguments).map(Object::toString))
                .toList());
    builder
        .environment()
        .putAll(
            Map.of(
                "KUBECONFIG",
                home + "/kubeconfig",
                "DOCKER_CONFIG",
                home.toString(),
                "PATH",
                home + ":" + QuickJvm.path()));
    return builder;
  }

  Shell.Result run(Object... arguments) {
    return Shell.run(command(arguments), "");
  }

  /** Runs {@code submit} on a folder. */
  Shell.Result submit(Path source, Object... flags) {
    return run(
        Stream.concat(Stream.of("submit", "--source=" + source, registries()), Stream.of(flags))
            .toArray());
  }

  /** Saves a manifest, and returns the flag that names it. */
  static String file(Object manifest) {
    return "--filename=" + Storage.tree("job.yaml", manifest.toString()).resolve("job.yaml");
  }
}
