package dev.podwright.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class InstallationTest {
  @ParameterizedTest
  @CsvSource({"--tls-cert=/tls.crt, true", "--tls-cert, true", "--tls-secret=a/b, false"})
  void onlyAnArgumentSaysThatTheCertificateComesFromAFile(String argument, boolean fromFile) {
    ObjectNode deployment = Json.object();
    Meta.setAnnotation(deployment, "kubernetes.io/change-cause", "drop --tls-cert");
    deployment
        .withArray("/spec/template/spec/containers")
        .addObject()
        .set("args", Json.array(List.of("serve", argument)));
    assertThat(Installation.hasOption(deployment, "--tls-cert")).isEqualTo(fromFile);
  }
}
