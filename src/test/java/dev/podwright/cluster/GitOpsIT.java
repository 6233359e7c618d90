package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Shell;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Installs as Argo CD and Flux's Kustomizations do: it renders the chart, and applies the result.
 */
class GitOpsIT extends OnInstallation {
  private String render(String... flags) {
    return cluster
        .helm(
            Stream.concat(
                    Stream.of("template", "podwright", CHART, cluster.values()), Stream.of(flags))
                .toArray(String[]::new))
        .ok();
  }

  private Shell.Result sync(String manifests, String verb) {
    return cluster.tool(
        "kubectl", manifests, List.of(verb, "--server-side", "--field-manager=gitops", "-f", "-"));
  }

  @Test
  void aSecondSyncChangesNothingAndFailsNoRequest() {
    String[] flags = {
      "--include-crds",
      "--values=" + CHART + "/values-aks.yaml",
      "--set=webhook.shutdownDelaySeconds=0"
    };
    cluster.helm("uninstall", "podwright").ok();
    try {
      sync(render(flags), "apply").ok();
      awaitSettled();
      String authority = caBundle();
      List<String> replicas = cluster.replicas();

      assertThat(render(flags)).isEqualTo(render(flags));
      assertThat(sync(render(flags), "diff").ok()).isEmpty();
      assertNoRequestFailsDuring(() -> sync(render(flags), "apply").ok());
      assertThat(caBundle()).isEqualTo(authority);
      assertThat(cluster.replicas()).isEqualTo(replicas);
    } finally {
      // Less the CRDs, which hold the policies.
      cluster
          .tool(
              "kubectl",
              render(flags[1]),
              List.of("delete", "--ignore-not-found", "--timeout=2m", "-f", "-"))
          .ok();
      install();
    }
  }
}
