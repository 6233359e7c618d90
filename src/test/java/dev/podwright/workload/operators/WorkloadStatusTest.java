package dev.podwright.workload.operators;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Yaml;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkloadStatusTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Running   | {status: {conditions: [{type: Failed, status: "False"}]}}
      Queued    | {spec: {runPolicy: {suspend: true}}}
      Succeeded | {status: {conditions: [{type: Complete, status: "True"}]}}
      Failed    | {status: {conditions: [{type: Failed, status: "True"}]}}
      Succeeded | {status: {state: {phase: Completed}}}
      Failed    | {status: {state: {phase: Aborted}}}
      Succeeded | {status: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED}}
      Failed    | {status: {jobDeploymentStatus: Complete, jobStatus: FAILED}}
      """)
  void itReadsEachOperatorsFields(WorkloadStatus.State expected, String workload) {
    assertThat(new WorkloadStatus(Yaml.object(workload)).state()).isEqualTo(expected);
  }
}
