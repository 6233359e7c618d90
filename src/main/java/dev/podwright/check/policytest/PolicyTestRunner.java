package dev.podwright.check.policytest;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.files.PolicyFiles;
import dev.podwright.policy.PolicyCompiler;
import dev.podwright.review.ReviewerFactory;
import java.nio.file.Path;
import java.util.List;

/** Finds the PolicyTest documents in files and folders, and runs their cases. */
public record PolicyTestRunner(ReviewerFactory reviewers, PolicyCompiler compiler) {
  /**
   * Returns the outcome of every case.
   *
   * @throws BadInputException when there is no test, or a test has a mistake
   */
  public List<Outcome> run(List<Path> paths) {
    List<Outcome> outcomes =
        paths.stream()
            .flatMap(path -> SourceFile.readAll(path).stream())
            .distinct()
            .filter(source -> !source.isKustomization())
            .flatMap(source -> source.objects().stream())
            .filter(PolicyTestRunner::isTest)
            .flatMap(document -> new Suite(document, reviewers, compiler).run().stream())
            .toList();
    if (outcomes.isEmpty()) {
      throw new BadInputException(
          Text.printable(paths.stream().map(Path::toString).collect(joining(", ")))
              + ": holds no test. Write documents of kind "
              + PolicyFiles.TEST_KIND
              + ", as in policies/tests.");
    }
    return outcomes;
  }

  /** A test whose kind is misspelt is an error, since skipping it would hide its failures. */
  private static boolean isTest(Document document) {
    String kind = Json.text(document.root(), "kind");
    if (!kind.equals(PolicyFiles.TEST_KIND) && document.root().path("spec").has("cases")) {
      throw new BadInputException(
          document.describe(
              new Problem(
                  "kind",
                  Text.quote(kind)
                      + " has cases, and is no test. Write "
                      + PolicyFiles.TEST_KIND
                      + ".")));
    }
    return kind.equals(PolicyFiles.TEST_KIND);
  }
}
