package dev.podwright.k8s;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class SchedulingTest {
  private static final JsonNode NODE =
      Yaml.object("metadata: {name: gpu-1, labels: {pool: a, gpus: '8'}}");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{matchExpressions: [{key: pool, operator: In, values: [a, b]}]}|true",
        "{matchExpressions: [{key: pool, operator: NotIn, values: [a]}]}|false",
        "{matchExpressions: [{key: zone, operator: NotIn, values: [a]}, {key: zone, operator: DoesNotExist}]}|true",
        "{matchExpressions: [{key: pool, operator: Exists}, {key: zone, operator: Exists}]}|false",
        "{matchExpressions: [{key: gpus, operator: Gt, values: ['4']}]}|true",
        "{matchExpressions: [{key: pool, operator: Lt, values: ['4']}]}|false",
        "{}, {matchFields: [{key: metadata.name, operator: In, values: [gpu-1]}]}|true",
        "{}|false"
      })
  void oneTermMustHoldWhole(String terms, boolean selects) {
    JsonNode spec =
        Yaml.object(
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ["
                + terms
                + "]}}}");
    assertThat(Scheduling.selects(Scheduling.placementOf(spec), Node.of(NODE))).isEqualTo(selects);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{operator: Exists}|true",
        "{key: sku, value: gpu}|true",
        "{key: sku, operator: Exists, effect: NoSchedule}|true",
        "{key: sku}|false",
        "{key: other, operator: Exists}|false",
        "{key: sku, value: gpu, effect: NoExecute}|false"
      })
  void tolerations(String toleration, boolean tolerates) {
    assertThat(
            new Taint("sku", "gpu", "NoSchedule")
                .isToleratedBy(Yaml.object("list: [" + toleration + "]").get("list")))
        .isEqualTo(tolerates);
  }
}
