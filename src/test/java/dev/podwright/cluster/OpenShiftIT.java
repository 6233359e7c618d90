package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.k8s.Meta;
import dev.podwright.support.Yaml;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** The values file for OpenShift, with this test in the platform's place. */
@OnControlPlane
@Installed(Installed.BY_THE_TEST)
class OpenShiftIT extends OnInstallation {
  @Test
  void itsOwnNamespacesAreExemptAndTheControllersPodsNameNoUser() {
    cluster.crds.install("security.openshift.io/v1", "Constraint");
    try {
      install("--values=" + CHART + "/values-openshift.yaml");
      // It would refuse the staging pod's image.
      kubectl("delete", "imagepolicy", policyName("mirror")).ok();
      String own = "openshift-" + namespace;
      createNamespace(own);
      ObjectNode bad = Yaml.annotated(Yaml.podOf("old.test/x"), "source-bundle", "no digest");
      assertThat(cluster.api().dryRun(own, bad).succeeded()).isTrue();
      assertThat(cluster.api().dryRun(namespace, bad).succeeded()).isFalse();

      Storage.create(this, "ReadWriteMany")
          .declare("code", Storage.pack(Storage.tree("a", "1")), "{upload: {}}");
      ObjectNode curated =
          Yaml.object(Yaml.policy("CuratedImage", policyName("c"), "image: " + images.shell()));
      Meta.setLabel(curated, LABEL, namespace);
      send(curated, "apply").ok();
      TestCluster.eventually(
          () ->
              assertThat(
                      List.of(
                          get("pods"),
                          cluster
                              .api()
                              .get(
                                  OnCuratedImages.PREPULL, "daemonset/prepull-" + policyName("c"))))
                  .allSatisfy(
                      made ->
                          assertThat(made.toString())
                              .contains("\"runAsNonRoot\":true")
                              .doesNotContain("runAsUser", "runAsGroup", "\"fsGroup\"")));
    } finally {
      cluster.kubectl("delete", "crd", "constraints.security.openshift.io").ok();
    }
  }
}
