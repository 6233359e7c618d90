package dev.podwright.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.Meta;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

class ReviewPlanTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
ANNOTATE | Deployment | create | ANNOTATIONS NEVER returnsChanges looksUpOwners
ANNOTATE | Deployment | update | ANNOTATIONS NEVER returnsChanges
ANNOTATE | JobSet     | update | ANNOTATIONS NEVER returnsChanges looksUpOwners
ANNOTATE | Job        | create | ANNOTATIONS NEVER returnsChanges looksUpOwners
MUTATE   | Pod        | create | ALL IF_DENIED returnsChanges looksUpOwners createsPod
MUTATE   | Pod        | kueue  | ALL IF_DENIED returnsChanges looksUpOwners createsPod
MUTATE   | Pod        | update | ALL IF_DENIED returnsChanges
MUTATE   | Job        | create | ALL IF_DENIED returnsChanges looksUpOwners
MUTATE   | Job        | kueue  | ANNOTATIONS NEVER returnsChanges looksUpOwners
MUTATE   | Deployment | create | ANNOTATIONS NEVER returnsChanges looksUpOwners
VALIDATE | Pod        | create | NONE ALWAYS checksWorkload
VALIDATE | Pod        | update | NONE ALWAYS checksWorkload
VALIDATE | Job        | kueue  | ALL ALWAYS looksUpOwners checksWorkload
VALIDATE | Deployment | update | ALL ALWAYS checksWorkload
VALIDATE | JobSet     | update | ALL ALWAYS looksUpOwners checksWorkload passesPlacementEdits
SCAN     | Pod        | create | NONE ALWAYS checksWorkload scansStored
OFFLINE  | Pod         | create | ALL ALWAYS returnsChanges looksUpOwners checksWorkload isLastReview
OFFLINE  | Job        | kueue  | ALL ALWAYS returnsChanges looksUpOwners checksWorkload isLastReview
OFFLINE  | JobSet     | update | ALL ALWAYS returnsChanges looksUpOwners checksWorkload isLastReview
""")
  void thePlanFollowsFromTheStageAndTheSubmission(
      Stage stage, String kind, String request, String expected)
      throws ReflectiveOperationException {
    ObjectNode object = Json.object();
    Meta.setLabel(
        object, "kueue.x-k8s.io/prebuilt-workload-name", request.equals("kueue") ? "w" : "");
    WorkloadKind row =
        WorkloadKinds.STANDARD.all().stream()
            .filter(found -> found.kind().equals(kind))
            .findFirst()
            .orElseThrow();
    ReviewPlan plan =
        ReviewPlan.of(
            stage,
            new Submission(
                row,
                "ns",
                object,
                request.equals("update") ? object : null,
                Submission.Sender.USER));

    List<String> words = new ArrayList<>();
    for (RecordComponent part : ReviewPlan.class.getRecordComponents()) {
      Object value = part.getAccessor().invoke(plan);
      if (!value.equals(false)) {
        words.add(value.equals(true) ? part.getName() : value.toString());
      }
    }
    assertThat(String.join(" ", words)).isEqualTo(expected);
  }
}
