package dev.podwright.check;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.files.InputFiles;
import dev.podwright.k8s.Meta;
import dev.podwright.policy.Policies;
import dev.podwright.review.ClusterFacts;
import dev.podwright.review.ManifestFacts;
import dev.podwright.review.Reviewer;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reviews the workloads among some manifests, as the webhook would when they are created.
 *
 * @param namespace for objects that name none
 * @param warnings is told of objects that have containers and cannot be reviewed
 */
public record ManifestCheck(
    Stage stage, Policies policies, String namespace, PrintStream warnings) {

  /** {@code reviewerFor} is given the manifests' own objects, which stand in for a cluster's. */
  public CheckedManifests run(
      List<Document> documents, Function<ClusterFacts, Reviewer> reviewerFor) {
    Reviewer reviewer =
        reviewerFor.apply(
            new ManifestFacts(
                InputFiles.objectsIn(documents).stream().map(Document::root).toList(), namespace));
    return eachWorkload(
        documents,
        reviewer.kinds(),
        warnings,
        (kind, document) -> review(reviewer, kind, document));
  }

  static CheckedManifests eachWorkload(
      List<Document> documents,
      WorkloadKinds kinds,
      PrintStream warnings,
      BiFunction<WorkloadKind, Document, CheckResult> review) {
    List<CheckResult> results = new ArrayList<>();
    int unknown = 0;
    for (Document object : InputFiles.objectsIn(documents)) {
      Optional<WorkloadKind> kind = kinds.of(object.root());
      if (kind.isPresent()) {
        try {
          results.add(review.apply(kind.get(), object));
        } catch (MalformedWorkloadException e) {
          throw new BadInputException(object.describe(e.problem()), e);
        }
      } else if (hasContainers(object.root())) {
        reportUnknown(kinds, object, warnings);
        unknown++;
      }
    }
    return new CheckedManifests(documents, results, unknown);
  }

  private static boolean hasContainers(JsonNode object) {
    return object.path("spec").findValues("containers").stream().anyMatch(JsonNode::isArray);
  }

  /**
   * An object of an unknown kind that has containers gets a warning, or an error if it is misspelt.
   */
  private static void reportUnknown(WorkloadKinds kinds, Document document, PrintStream warnings) {
    JsonNode object = document.root();
    String written = Json.text(object, "kind");
    if (Json.text(object, "apiVersion").contains(".")) {
      warnings.println(
          document.locate("kind")
              + ": "
              + Text.quote(written)
              + " is not reviewed here. The webhook reviews the Jobs and pods that it creates. To review it too, declare it with --workload-kinds.");
      return;
    }
    String remedy =
        kinds.all().stream()
            .filter(known -> known.kind().equals(written))
            .findFirst()
            .map(known -> "Write apiVersion: " + known.resource().apiVersion() + ".")
            .orElseGet(
                () -> Text.suggest(written, kinds.all().stream().map(WorkloadKind::kind).toList()));
    throw document.mistake(
        "kind", Text.quote(written) + " is no workload of this apiVersion. " + remedy);
  }

  private CheckResult review(Reviewer reviewer, WorkloadKind kind, Document document) {
    ObjectNode object = document.requireObject();
    var submission = Submission.create(kind, Meta.namespaceOr(namespace, object), object);
    return new CheckResult(
        document, submission.namespace(), reviewer.reviewAndWait(stage, submission, policies));
  }
}
