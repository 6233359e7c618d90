package dev.podwright.cluster;

import static dev.podwright.support.Yaml.pod;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.app.Bundled;
import dev.podwright.support.Needs;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The replicas as they run on nodes. */
class DeployedImageIT extends InNamespace {
  @BeforeEach
  void requireTheTestbedsInstallation() {
    cluster.requireTestbed();
  }

  private String inReplica(String... command) {
    return cluster
        .kubectl(
            Stream.concat(
                    Stream.of("-n", TestCluster.SYSTEM, "exec", "deployment/podwright", "--"),
                    Stream.of(command))
                .toArray(String[]::new))
        .ok();
  }

  @Test
  void theDefaultsAreTwoNonRootReplicasWithABudget() {
    assertThat(cluster.replicas()).hasSize(2);
    TestCluster.eventually(
        () ->
            assertThat(
                    cluster
                        .get("-n", TestCluster.SYSTEM, "pdb/podwright")
                        .at("/status/disruptionsAllowed")
                        .intValue())
                .isOne());
    assertThat(inReplica("busybox", "id", "-u")).isEqualTo("65532\n");
    assertThat(inReplica("busybox", "cat", "/proc/1/maps"))
        .as("native TLS, which is silently left out where it cannot be loaded")
        .contains("libnetty_tcnative");
  }

  /** Code that was compiled for the build machine's CPU can crash on a node's. */
  @Test
  void theImagesClassCacheHoldsNoMachineCode() {
    Needs.optional(
        inReplica("busybox", "ls", "/opt/podwright").contains("classes.aot"),
        "The image has a class cache only when it is built with Java 25 or newer.");
    assertThat(
            inReplica(
                "/opt/podwright/java/bin/java",
                "@/opt/podwright/jvm.options",
                "@/opt/podwright/server.options",
                "-XX:+AOTAdapterCaching",
                "-Xlog:aot+codecache+init",
                "-cp",
                "/opt/podwright/podwright.jar",
                "--version"))
        .contains("AOT Code Cache is empty");
  }

  @Test
  void theImagesOwnEntrypointRunsTheCommand() {
    run(
        pod(
            "containers: [{name: main, image: '%s', args: [--version]}]"
                .formatted(Unreviewed.helperImage(cluster))));
    assertThat(logs("main")).isEqualTo("podwright " + Bundled.version() + "\n");
  }
}
