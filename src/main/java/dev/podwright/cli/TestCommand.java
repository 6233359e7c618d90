package dev.podwright.cli;

import dev.podwright.app.ReviewSettings;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.check.policytest.Outcome;
import dev.podwright.check.policytest.Suite;
import dev.podwright.console.Terminal;
import dev.podwright.files.PolicyFiles;
import dev.podwright.review.Catalog;
import dev.podwright.shell.BashSyntax;
import dev.podwright.workload.WorkloadKinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code podwright test}. */
@Command(
    name = "test",
    description = "Runs policy tests: cases of policies, a manifest and the expected outcome.")
final class TestCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "PATH",
      description = "Files or folders that hold documents of kind PolicyTest.")
  private List<Path> paths = new ArrayList<>();

  @Option(
      names = "--junit",
      paramLabel = "FILE",
      description = "Also write the results as JUnit XML.")
  private @Nullable Path junit;

  @Mixin private final KindsOption kinds = new KindsOption();
  private final Terminal terminal;

  TestCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    var compiler = Catalog.STANDARD.compiler(new BashSyntax());
    WorkloadKinds known = kinds.kinds();
    List<Outcome> outcomes =
        paths.stream()
            .flatMap(path -> SourceFile.readAll(path).stream())
            .distinct()
            .filter(source -> !source.isKustomization())
            .flatMap(source -> source.objects().stream())
            .filter(TestCommand::isTest)
            .flatMap(
                document ->
                    new Suite(
                            document,
                            Path.of(document.source()).resolveSibling(""),
                            ReviewSettings.defaults().helper(),
                            known,
                            compiler)
                        .run().stream())
            .toList();
    if (outcomes.isEmpty()) {
      throw new BadInputException(
          Text.printable(paths.stream().map(Path::toString).collect(joining(", ")))
              + ": holds no test. Write documents of kind "
              + PolicyFiles.TEST_KIND
              + ", as in policies/tests.");
    }
    for (Outcome outcome : outcomes) {
      terminal
          .out()
          .println(
              (outcome.passed()
                      ? terminal.paint(Terminal.Style.GREEN, "PASS")
                      : terminal.paint(Terminal.Style.RED, "FAIL"))
                  + " "
                  + Text.printable(outcome.suite() + ": " + outcome.name())
                  + (outcome.passed() ? "" : " (" + outcome.place() + ")"));
      DiffPrinter.print(terminal, diff(outcome));
    }
    long failed = outcomes.stream().filter(outcome -> !outcome.passed()).count();
    terminal
        .err()
        .println(
            Text.count(outcomes.size(), "case", "cases")
                + ": "
                + (outcomes.size() - failed)
                + " passed, "
                + failed
                + " failed.");
    if (junit != null) {
      try {
        Files.writeString(junit, toJunit(outcomes, failed));
      } catch (IOException e) {
        throw new BadInputException(
            "--junit: "
                + Text.printable(junit.toString())
                + " cannot be written. Name a file in a folder that exists.",
            e);
      }
    }
    return failed == 0 ? Main.FINE : Main.DENIED_OR_FAILED;
  }

  /** A slip in the kind must not make a test vanish. */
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

  private static List<String> diff(Outcome outcome) {
    return outcome.passed()
        ? List.of()
        : DiffPrinter.diff("expected", outcome.expected(), "actual", outcome.actual());
  }

  private static String toJunit(List<Outcome> outcomes, long failed) {
    UnaryOperator<String> escape = StringEscapeUtils::escapeXml10;
    String counts =
        " name=\"podwright\" tests=\"" + outcomes.size() + "\" failures=\"" + failed + "\">\n";
    return outcomes.stream()
        .map(
            outcome ->
                "<testcase classname=\""
                    + escape.apply(outcome.suite())
                    + "\" name=\""
                    + escape.apply(outcome.name())
                    + "\">"
                    + (outcome.passed()
                        ? ""
                        : "<failure message=\""
                            + escape.apply(outcome.place())
                            + "\">"
                            + escape.apply(String.join("\n", diff(outcome)))
                            + "</failure>")
                    + "</testcase>\n")
        .collect(
            joining(
                "",
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites"
                    + counts
                    + "<testsuite"
                    + counts,
                "</testsuite>\n</testsuites>\n"));
  }
}
