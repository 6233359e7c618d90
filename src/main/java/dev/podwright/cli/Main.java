package dev.podwright.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.app.Bundled;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.FailureException;
import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.kube.ApiException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code podwright} program. */
@Command(
    name = "podwright",
    description = "Decides, in one place, how every pod and job on a Kubernetes cluster starts.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    usageHelpAutoWidth = false,
    usageHelpWidth = 100,
    sortOptions = false,
    footer = "%nExit status: 0 fine, 1 denied or failed, 2 bad input or usage.")
public final class Main {
  static final int FINE = 0;
  static final int DENIED_OR_FAILED = 1;
  static final int BAD_INPUT = 2;

  private Main() {}

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"podwright " + Bundled.version()};
    }
  }

  public static void main(String[] arguments) {
    // Manifests are UTF-8 whatever the locale says.
    var out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    var err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    System.exit(
        run(
            new Terminal(System.in, out, err, Terminal.supportsColour(), Terminal.isInteractive()),
            arguments));
  }

  static CommandLine commandLine(Terminal terminal) {
    return new CommandLine(new Main())
        .addSubcommand(new DemoCommand(terminal))
        .addSubcommand(new CheckCommand(terminal))
        .addSubcommand(new ServeCommand(terminal))
        .addSubcommand(new ControllerCommand())
        .addSubcommand(new ProxyCommand(terminal))
        .addSubcommand(new BundleCommand(terminal))
        .addSubcommand(new SubmitCommand(terminal))
        .addSubcommand(new TestCommand(terminal))
        .addSubcommand(new AuditCommand(terminal))
        .addSubcommand(new DoctorCommand(terminal))
        .addSubcommand(new CompletionCommand());
  }

  static int run(Terminal terminal, String... arguments) {
    CommandLine line = commandLine(terminal);
    return line.setOut(new PrintWriter(terminal.out(), true, UTF_8))
        .setErr(new PrintWriter(terminal.err(), true, UTF_8))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(
            (error, given) -> {
              terminal
                  .err()
                  .println("podwright: " + Text.printable(String.valueOf(error.getMessage())));
              CommandLine.UnmatchedArgumentException.printSuggestions(
                  error, error.getCommandLine().getErr());
              if (given.length == 0) {
                line.usage(line.getErr());
              } else {
                terminal
                    .err()
                    .println(
                        "See `"
                            + error.getCommandLine().getCommandSpec().qualifiedName()
                            + " --help`.");
              }
              return BAD_INPUT;
            })
        .setExecutionExceptionHandler(
            (error, command, parsed) -> {
              if (!(error instanceof BadInputException
                  || error instanceof FailureException
                  || error instanceof ApiException)) {
                throw error;
              }
              String.valueOf(error.getMessage())
                  .lines()
                  .forEach(message -> terminal.err().println("podwright: " + message));
              return error instanceof BadInputException ? BAD_INPUT : DENIED_OR_FAILED;
            })
        .execute(arguments);
  }
}
