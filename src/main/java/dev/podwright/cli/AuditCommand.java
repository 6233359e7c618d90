package dev.podwright.cli;

import dev.podwright.audit.AuditEntry;
import dev.podwright.audit.LogReader;
import dev.podwright.audit.Offenders;
import dev.podwright.audit.VerdictEvent;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Durations;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Text;
import dev.podwright.base.text.Times;
import dev.podwright.console.Table;
import dev.podwright.console.Terminal;
import dev.podwright.kube.EventFeed;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** {@code podwright audit}. */
@Command(
    name = "audit",
    description =
        "Shows what was denied, warned about and excepted, from Events; and what was changed too, from the webhook's log.")
final class AuditCommand implements Callable<Integer> {
  private static final int TOP = 10;

  enum Format {
    TABLE,
    JSON
  }

  enum Outcome {
    DENIED,
    WARNED,
    AUDITED,
    EXCEPTED,
    CHANGED
  }

  @Option(
      names = {"-f", "--filename"},
      paramLabel = "FILE",
      description =
          "Read the webhook's log from this file, or - for standard input, in place of Events. May repeat.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "Default: that of the kubeconfig's context; in a log, all.")
  private String namespace = "";

  @Option(
      names = {"-A", "--all-namespaces"},
      description = "Every namespace.")
  private boolean allNamespaces;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Only this submitter. A * stands for any run of characters.")
  private String user = "*";

  @Option(
      names = "--policy",
      paramLabel = "NAME",
      description =
          "Only this policy or exception, as NAME or KIND/NAME. A * stands for any run of characters.")
  private String policy = "*";

  @Option(
      names = "--decision",
      split = ",",
      paramLabel = "LIST",
      description = "Only these of denied, warned, audited, excepted and changed.")
  private List<Outcome> decisions = new ArrayList<>();

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "From this long ago, such as 2h; or from this time.")
  private String since = "";

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "Up to this long ago, or up to this time.")
  private String until = "";

  @Option(names = "--dry-runs", description = "Include a log's dry runs.")
  private boolean dryRuns;

  @Option(
      names = {"-w", "--watch"},
      description = "Go on, and print each one as it comes.")
  private boolean watch;

  @Option(
      names = "--summary",
      description =
          "Count them by policy, user, namespace and workload, the "
              + TOP
              + " most frequent of each.")
  private boolean summary;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FORMAT",
      description = "table (the default) or json. With --watch, JSON is one line each.")
  private Format format = Format.TABLE;

  @Mixin private final ClusterOptions cluster = new ClusterOptions();
  private final Terminal terminal;

  AuditCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    if (watch && (summary || !files.stream().allMatch("-"::equals))) {
      throw new BadInputException(
          "--watch follows Events or standard input, and has no summary. To follow a log, pipe `kubectl logs -f` or `tail -f` into `-f -`.");
    }
    Predicate<AuditEntry> wanted = filter();
    var table =
        new Table(
            terminal.out(),
            "TIME",
            "COUNT",
            "DECISION",
            "NAMESPACE",
            "WORKLOAD",
            "USER",
            "POLICY",
            "MESSAGE");
    var offenders = new Offenders();
    List<AuditEntry> found = new ArrayList<>();
    Consumer<AuditEntry> print =
        entry ->
            table.add(
                entry.time().truncatedTo(ChronoUnit.SECONDS).toString(),
                Integer.toString(entry.count()),
                entry.decision(),
                entry.namespace(),
                entry.workload(),
                entry.user(),
                String.join(",", entry.policies()),
                entry.message());
    read(
        entry -> {
          if (!wanted.test(entry)) {
            return;
          }
          if (summary) {
            offenders.add(entry);
          } else if (!watch) {
            found.add(entry);
          } else if (format == Format.JSON) {
            terminal.out().println(entry.toJson());
          } else {
            print.accept(entry);
            table.flush();
          }
        });
    found.sort(Comparator.comparing(AuditEntry::time));
    if (summary) {
      printSummary(offenders.top(TOP));
    } else if (format == Format.JSON && !watch) {
      terminal
          .out()
          .println(
              Json.MAPPER
                  .createArrayNode()
                  .addAll(found.stream().map(AuditEntry::toJson).toList())
                  .toPrettyString());
    } else if (!found.isEmpty()) {
      found.forEach(print);
      table.flush();
    } else if (!watch) {
      terminal
          .err()
          .println(
              "Nothing was found."
                  + (files.isEmpty()
                      ? " Events expire, usually after an hour. Try -A, or give the webhook's log with -f."
                      : ""));
    }
    return Main.FINE;
  }

  private void read(Consumer<AuditEntry> each) {
    for (String file : files) {
      long skipped = LogReader.read(file, terminal.in(), each);
      if (skipped > 0) {
        terminal
            .err()
            .println(
                "Warning: "
                    + Text.printable(file)
                    + ": left out "
                    + Text.count(skipped, "line that is", "lines that are")
                    + " cut off or damaged.");
      }
    }
    if (files.isEmpty()) {
      cluster.with(
          (vertx, connected) -> {
            var feed =
                new EventFeed(
                    connected,
                    allNamespaces ? "" : namespace.isEmpty() ? connected.namespace() : namespace,
                    VerdictEvent.KEY);
            Consumer<JsonNode> hear = event -> AuditEntry.ofEvent(event).ifPresent(each);
            return watch ? feed.follow(hear) : feed.list(hear);
          });
    }
  }

  private Predicate<AuditEntry> filter() {
    Instant from = time("--since", since, Instant.MIN);
    Instant to = time("--until", until, Instant.MAX);
    String glob = policy.toLowerCase(Locale.ROOT);
    return entry ->
        !entry.time().isBefore(from)
            && !entry.time().isAfter(to)
            && (dryRuns || !entry.dryRun())
            && (allNamespaces || namespace.isEmpty() || entry.namespace().equals(namespace))
            && Globs.matches(user, entry.user())
            && (decisions.isEmpty()
                || decisions.stream()
                    .anyMatch(decision -> decision.name().equalsIgnoreCase(entry.decision())))
            && entry.policies().stream()
                .map(id -> id.toLowerCase(Locale.ROOT))
                .anyMatch(
                    id ->
                        Globs.matches(glob, id)
                            || Globs.matches(glob, id.substring(id.indexOf('/') + 1)));
  }

  private static Instant time(String flag, String text, Instant unset) {
    return text.isEmpty()
        ? unset
        : Durations.parse(text)
            .map(Instant.now()::minus)
            .or(() -> Times.parse(text))
            .orElseThrow(
                () ->
                    new BadInputException(
                        flag
                            + ": "
                            + Text.quote(text)
                            + " is neither a length of time, such as 2h, nor a time. "
                            + Times.FORM));
  }

  private void printSummary(ObjectNode top) {
    if (format == Format.JSON) {
      terminal.out().println(top.toPrettyString());
      return;
    }
    var table = new Table(terminal.out(), "BY", "NAME", "DENIED", "TOTAL");
    top.properties()
        .forEach(
            group ->
                group
                    .getValue()
                    .forEach(
                        row ->
                            table.add(
                                group.getKey(),
                                Json.text(row, "name"),
                                row.path("denied").toString(),
                                row.path("total").toString())));
    table.flush();
  }
}
