package dev.podwright.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code podwright completion}. */
@Command(
    name = "completion",
    description = "Prints a completion script. Load it with: source <(podwright completion bash)")
final class CompletionCommand implements Runnable {
  /** Tells kubectl to offer file names when there is nothing else. */
  private static final String DEFAULT_DIRECTIVE = ":0";

  enum Target {
    BASH,
    ZSH,
    KUBECTL
  }

  @Parameters(
      index = "0",
      paramLabel = "SHELL",
      description = "bash or zsh. The value kubectl is for the script kubectl_complete-podwright.")
  private Target target = Target.BASH;

  @Parameters(index = "1..*", hidden = true)
  private List<String> words = new ArrayList<>();

  @Spec private CommandSpec spec = CommandSpec.create();

  @Override
  public void run() {
    PrintWriter out = spec.commandLine().getOut();
    if (target != Target.KUBECTL) {
      out.println(AutoComplete.bash("podwright", spec.root().commandLine()));
      return;
    }
    String[] typed = words.isEmpty() ? new String[] {""} : words.toArray(String[]::new);
    String last = typed[typed.length - 1];
    List<CharSequence> endings = new ArrayList<>();
    AutoComplete.complete(spec.root(), typed, typed.length - 1, last.length(), 0, endings);
    endings.forEach(ending -> out.println(last + ending));
    out.println(DEFAULT_DIRECTIVE);
  }
}
