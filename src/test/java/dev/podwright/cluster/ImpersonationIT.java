package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.Shell;
import dev.podwright.support.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** A command acts as whoever kubectl would, as the API server's refusals and RBAC show. */
@OnControlPlane
class ImpersonationIT extends InNamespace {
  @TempDir Path folder;

  /** The administrator's kubeconfig, as JSON, with these fields added to its user. */
  private String kubeconfig(String fields) throws IOException {
    ObjectNode config =
        Json.objectOrEmpty(kubectl("config", "view", "--minify", "--flatten", "-o", "json").ok());
    ((ObjectNode) config.at("/users/0/user")).setAll(Yaml.object(fields));
    return "--kubeconfig=" + Files.writeString(folder.resolve("config"), config.toString());
  }

  private Shell.Result audit(String... flags) {
    return cluster.podwright(
        "", Stream.concat(Stream.of("audit", "-n", namespace), Stream.of(flags)).toList());
  }

  @BeforeEach
  void letReadersListEvents() {
    kubectl("create", "role", "events", "--verb=list", "--resource=events").ok();
    kubectl("create", "rolebinding", "events", "--role=events", "--group=readers").ok();
    TestCluster.eventually(
        () -> kubectl("get", "events", "--as=anyone", "--as-group=readers").ok());
  }

  @Test
  void theKubeconfigsIdentityIsObeyed() throws IOException {
    String stranger = kubeconfig("as: zoë-李");
    String refusal = "User \"zoë-李\" cannot list resource \"events\"";
    assertThat(kubectl("get", "events", stranger).refused()).contains(refusal);
    assertThat(audit(stranger).refused()).contains(refusal);

    assertThat(audit(kubeconfig("{as: bob, as-groups: [others, readers]}")).status()).isZero();
  }

  @Test
  void eachFlagReplacesOnlyItsOwnField() throws IOException {
    String reader = kubeconfig("{as: bob, as-groups: [readers]}");
    kubectl("get", "events", reader, "--as=eve").ok();
    assertThat(audit(reader, "--as=eve", "--as-uid=7").status()).isZero();

    assertThat(kubectl("get", "events", reader, "--as=eve", "--as-group=others").refused())
        .contains("User \"eve\" cannot list");
    assertThat(audit(reader, "--as=eve", "--as-group=others").refused())
        .contains("User \"eve\" cannot list");
  }
}
