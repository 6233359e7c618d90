package dev.podwright.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.support.Yaml;
import java.util.Collections;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

class FieldTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "containers|{name: c}",
        "initContainers|{name: c}",
        "ephemeralContainers|{name: c}",
        "volumes|{image: {reference: x}}"
      })
  void aListOfImagesEndsAtItsLimit(String field, String item) {
    ObjectNode pod = Yaml.podOf("x");
    ArrayNode list =
        Yaml.spec(pod).putArray(field).addAll(Collections.nCopies(500, Yaml.object(item)));
    assertThat(WorkloadKinds.POD.templates(pod)).hasSize(1);

    list.add(Yaml.object(item));

    assertThatThrownBy(() -> WorkloadKinds.POD.templates(pod))
        .hasMessageStartingWith("spec." + field + ": lists more than 500");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "containers: [{name: a}, {name: b, args: [x, 1]}]|spec.containers[1].args[1]: must be a string",
        "containers: [x]|spec.containers[0]: must be a map",
        "containers: [{volumeMounts: x}]|spec.containers[0].volumeMounts: must be a list",
        "{containers: [{}], nodeSelector: {a: 1}}|spec.nodeSelector.a: must be a string",
        "{containers: [{}], volumes: [{image: {reference: 1}}]}|spec.volumes[0].image.reference: must be a string"
      })
  void aFaultHasItsWholePath(String spec, String message) {
    assertThatThrownBy(() -> Yaml.spec(Yaml.workload("Job", Yaml.pod(spec))))
        .hasMessageStartingWith("spec.template." + message);
  }
}
