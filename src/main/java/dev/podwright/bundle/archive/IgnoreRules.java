package dev.podwright.bundle.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.jgit.ignore.FastIgnoreRule;

/** Patterns in git's syntax, from a folder and those above it. The last one that matches wins. */
record IgnoreRules(List<Rule> rules) {
  static final IgnoreRules NONE = new IgnoreRules(List.of());

  private static final int MAX_FILE_BYTES = 1 << 20;

  /**
   * One pattern.
   *
   * @param folder where it was found: empty, or with a final slash
   */
  record Rule(String folder, FastIgnoreRule pattern) {
    boolean ignores() {
      return pattern.getResult();
    }

    /** Whether it names the file literally, and not with a wildcard. */
    boolean names(String lastPart) {
      return pattern
          .toString()
          .replaceFirst("^!", "")
          .replaceFirst("/$", "")
          .replaceFirst(".*/", "")
          .equals(lastPart);
    }
  }

  IgnoreRules plus(String folder, List<String> patterns) {
    List<Rule> more = new ArrayList<>(rules);
    patterns.stream()
        .map(FastIgnoreRule::new)
        .filter(pattern -> !pattern.isEmpty())
        .forEach(pattern -> more.add(new Rule(folder, pattern)));
    return new IgnoreRules(more);
  }

  /** Adds the patterns of a file, if it is there. Like git, it does not follow a link. */
  IgnoreRules plusFile(String folder, Path file) throws IOException {
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      return this;
    }
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw new BadInputException(
          Text.printable(file.toString())
              + ": is larger than "
              + BundleLimits.format(MAX_FILE_BYTES)
              + ". Use fewer, wider patterns.");
    }
    byte[] bytes = Files.readAllBytes(file);
    // PowerShell's redirection writes UTF-16, whose mark starts with a byte that UTF-8 never has.
    String text =
        new String(
            bytes,
            bytes.length > 1 && (bytes[0] == -1 || bytes[0] == -2)
                ? StandardCharsets.UTF_16
                : UTF_8);
    return plus(folder, text.replaceFirst("^\\uFEFF", "").lines().toList());
  }

  Optional<Rule> match(String name, boolean isFolder) {
    for (int i = rules.size() - 1; i >= 0; i--) {
      Rule rule = rules.get(i);
      if (rule.pattern().isMatch(name.substring(rule.folder().length()), isFolder, true)) {
        return Optional.of(rule);
      }
    }
    return Optional.empty();
  }

  boolean ignores(String name, boolean isFolder) {
    return match(name, isFolder).filter(Rule::ignores).isPresent();
  }
}
