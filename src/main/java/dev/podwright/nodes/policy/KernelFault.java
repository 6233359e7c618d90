package dev.podwright.nodes.policy;

import java.util.regex.Pattern;

/**
 * A fault that a line of the kernel's log shows.
 *
 * @param name such as "Xid 79"
 * @param isDriversOwn whether the GPU's driver wrote the line, and not just a pattern matched it
 */
public record KernelFault(String name, boolean isDriversOwn) {
  /** The ways in which the kernel quotes a process's name or path, which a tenant chooses. */
  private static final Pattern QUOTES_A_PROCESS =
      Pattern.compile(
          String.join(
              "|",
              "\\[\\d+](?::| [a-z])", // A crash or a trap.
              "/\\d+ took a ",
              "\\S \\(\\d+\\)(?::| used | has )",
              "\\b[Cc]omm(?:[:=]| )",
              "\\b(?:name|exe|path|task)=(?!<unknown>,)",
              "\\b(?:[Pp]rocess|[Tt]ask)(?::| ['`\"]| \\d+ \\(| .{1,15}:\\d+ )",
              "\\bpid[ =:]\\d+,? \\(",
              "\\[.{1,15}:\\d+]",
              " invoked oom-killer",
              "\\[ *\\d+] +\\d+ +\\d+ ", // A row of the OOM killer's table.
              "\\baudit[:(]"));

  static boolean quotesAProcess(String line) {
    return QUOTES_A_PROCESS.matcher(line).find();
  }
}
