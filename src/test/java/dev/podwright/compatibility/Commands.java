package dev.podwright.compatibility;

import dev.podwright.support.Shell;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a program's command line accepts, and how its commands exit. */
final class Commands {
  private static final Pattern FUNCTION =
      Pattern.compile("function _picocli_(\\w[\\w-]*)\\(\\) \\{");
  private static final Pattern OPTIONS = Pattern.compile(" *local (flag|arg)_opts=\"(.*)\"");
  private static final Pattern CHOICES =
      Pattern.compile(" *local \\w+_args=\\((.*)\\) # (\\S+) values");

  private Commands() {}

  /** Read from the completion script, in which picocli writes out its whole model. */
  static List<String> accepted(Program program) {
    List<String> lines = new ArrayList<>();
    String command = "";
    for (String line : program.run("completion", "bash").ok().lines().toList()) {
      Matcher function = FUNCTION.matcher(line);
      Matcher options = OPTIONS.matcher(line);
      Matcher choices = CHOICES.matcher(line);
      if (function.matches()) {
        command = function.group(1).replace('_', ' ');
        lines.add(command);
      } else if (options.matches()) {
        for (String flag : words(options.group(2))) {
          lines.add(command + " " + flag + (options.group(1).equals("arg") ? " VALUE" : ""));
        }
      } else if (choices.matches()) {
        for (String choice : words(choices.group(1))) {
          lines.add(command + " " + choices.group(2) + " " + choice.toLowerCase(Locale.ROOT));
        }
      }
    }
    return lines;
  }

  /** Each line is an exit code, and the arguments that gave it in the release's folder. */
  static List<String> exitCodes(Program program, Release release) {
    return Stream.of(
            "check -p stored/policies.yaml -f input/excepted-job.yaml",
            "check -p stored/policies.yaml -f input/forbidden-job.yaml",
            "check -p no-such-file -f input/forbidden-job.yaml",
            "check --no-such-flag",
            "bundle verify stored/bundle.zip --digest sha256:" + "0".repeat(64))
        .parallel()
        .map(
            arguments -> {
              ProcessBuilder command = program.process((Object[]) arguments.split(" ", -1));
              return Shell.run(command.directory(release.folder().toFile()), "").status()
                  + " "
                  + arguments;
            })
        .toList();
  }

  private static List<String> words(String quoted) {
    return Pattern.compile("[^'\" ]+").matcher(quoted).results().map(MatchResult::group).toList();
  }
}
