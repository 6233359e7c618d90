package dev.podwright.bundles.archive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares what is packed with what real git lists. */
class PackingLikeGitTest {
  private static final List<String> FOLDERS = List.of("a", "b", "ab", "data", "é", "a b");
  private static final List<String> FILES =
      List.of("x", "ax", "a.py", "b.log", "é.py", "#x", "!x", "x ", "[x]", "*", "-", "A1", "]");
  private static final List<String> WILDCARDS =
      List.of(
          "*",
          "*",
          "**",
          "***",
          "?",
          "??",
          "a*",
          "*x",
          "*.py",
          "*.*",
          "*a*b*",
          "[a-c]",
          "[!a]*",
          "[^x]",
          "[]]",
          "[a-]",
          "[c-a]*",
          "[--a]",
          "[a\\]]",
          "[[:upper:]][[:digit:]]",
          "[[:punct:]]*",
          "[[:no:]]",
          "[[:a]",
          "[a",
          "[a/b]",
          "\\#x",
          "\\!x",
          "x\\ ",
          "\\*",
          "\\[x]",
          "x\\",
          "?.py",
          "??.py",
          "");
  private static final List<String> LINE_ENDS =
      List.of("\n", "\n", "\n", "\r\n", "  \n", "\r\r\n", "\t\n");

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void packsWhatGitTracksAndWhatItDoesNotIgnore(int seed) throws IOException {
    var random = new Random(seed);
    Path root = repository("main");
    Path module = repository("main/lib/module");
    for (Path repository : List.of(module, root)) {
      writeFiles(random, repository, 25);
      write(repository, "venv/core.py", "node_modules/x/index.js", "a/x.pyc", "a/__pycache__/x");
      commit(repository);
    }
    addSubmodule(root, "lib/module");
    if (random.nextBoolean()) {
      git(root, "submodule", "init");
    }
    Set<String> tracked = new TreeSet<>();
    list(module).forEach(name -> tracked.add("lib/module/" + name));
    writeFiles(random, root, 10);
    git(root, "add", ".");
    Files.delete(root.resolve("a/x.pyc"));
    tracked.addAll(list(root));
    tracked.removeAll(List.of("lib/module", "a/x.pyc"));
    writeFiles(random, root, 150);
    for (int i = 0; i < 10; i++) {
      writeRules(random, root, i == 0 ? "" : someFolder(random));
    }

    Set<String> expected = new TreeSet<>(tracked);
    expected.addAll(list(root, "--others", "--exclude-per-directory=.gitignore"));
    assertThat(packed(root)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aWorktreeAndASubfolderKnowWhatIsTracked() throws IOException {
    Path root = repository("main");
    write(root, "app/pkg/data/sets.py", "other");
    commit(root);
    git(root, "worktree", "add", "../second");
    Path second = folder.resolve("second");
    git(second, "update-index", "--split-index");
    write(second, "app/pkg/data/large.bin");
    Files.writeString(second.resolve("app/.gitignore"), "data/");
    assertThat(packed(second)).containsExactly("app/.gitignore", "app/pkg/data/sets.py", "other");
    assertThat(packed(second.resolve("app"))).containsExactly(".gitignore", "pkg/data/sets.py");
    assertThat(notes(second.resolve("app")))
        .startsWith("Left out what .gitignore lists: \"pkg/data/large.bin\".");
  }

  @Test
  void whatGitTracksIsLeftOutOnlyWithAWord() throws IOException {
    Path root = repository("main");
    Path module = repository("main/module");
    write(module, "x");
    commit(module);
    write(root, "train.py", "deleted/x", "venv/.env", ".aws/config", "docs/x");
    Files.writeString(root.resolve(".podwrightignore"), "docs");
    addSubmodule(root, "module");
    commit(root);
    git(root, "clone", ".", "../clone");
    Path clone = folder.resolve("clone");
    Files.delete(clone.resolve("deleted/x"));
    assertThat(packed(clone)).containsExactly(".gitmodules", ".podwrightignore", "train.py");
    assertThat(notes(clone))
        .contains(
            "credentials: \".aws\", \"venv/.env\".",
            "the folder lacks: \"deleted/x\", \"module/\".",
            "--exclude lists: \"docs/\".");
  }

  @Test
  void saysWhenGitCannotReadTheRepository() throws IOException {
    Path root = repository("main");
    write(root, "train.py", ".git/index");
    assertThat(packed(root)).containsExactly("train.py");
    assertThat(notes(root)).startsWith("Git could not list the files of \"./\"");
  }

  private static void writeRules(Random random, Path root, String prefix) throws IOException {
    var text = new StringBuilder(prefix.isEmpty() && random.nextBoolean() ? "lib/\n" : "");
    for (int line = 0; line < 6; line++) {
      List<String> parts = new ArrayList<>();
      for (int more = random.nextInt(3); more > 0; more--) {
        parts.add(pick(random, random.nextBoolean() ? FOLDERS : List.of("*", "**", "", "?")));
      }
      parts.add(pick(random, pick(random, List.of(FOLDERS, FILES, WILDCARDS, WILDCARDS))));
      text.append(random.nextInt(4) == 0 ? "!" : "")
          .append(String.join("/", parts))
          .append(random.nextInt(6) == 0 ? "/" : "")
          .append(pick(random, LINE_ENDS));
    }
    write(root, prefix + ".gitignore");
    Files.writeString(EntryNames.resolve(root, prefix + ".gitignore"), text);
  }

  private static void writeFiles(Random random, Path root, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      write(root, someFolder(random) + pick(random, FILES));
    }
  }

  private static String someFolder(Random random) {
    var prefix = new StringBuilder();
    for (int depth = random.nextInt(4); depth > 0; depth--) {
      prefix.append(pick(random, FOLDERS)).append('/');
    }
    return prefix.toString();
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static void write(Path root, String... names) throws IOException {
    for (String name : names) {
      Path file = EntryNames.resolve(root, name);
      Files.createDirectories(file.getParent());
      Files.writeString(file, "text");
    }
  }

  private SourceTree scan(Path root) {
    return SourceTree.scan(root, List.of(), folder.resolve("out.zip"), BundleLimits.DEFAULT);
  }

  private List<String> packed(Path root) {
    return scan(root).members().stream().map(BundleEntry::name).toList();
  }

  private String notes(Path root) {
    return String.join("\n", scan(root).notes());
  }

  private Path repository(String name) throws IOException {
    Path root = Files.createDirectories(folder.resolve(name));
    git(root, "init");
    return root;
  }

  private static void addSubmodule(Path root, String path) {
    git(root, "config", "--file=.gitmodules", "submodule.m.path", path);
    git(root, "config", "--file=.gitmodules", "submodule.m.url", root.resolve(path).toString());
  }

  private static void commit(Path root) {
    git(root, "add", ".");
    git(root, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add");
  }

  private static List<String> list(Path root, String... options) {
    List<String> arguments = new ArrayList<>(List.of("ls-files", "-z"));
    arguments.addAll(List.of(options));
    String out = git(root, arguments.toArray(String[]::new));
    return out.isEmpty() ? List.of() : List.of(out.split("\0", 0));
  }

  private static String git(Path root, String... arguments) {
    var process = new ProcessBuilder(Needs.program("git")).directory(root.toFile());
    process.command().addAll(List.of(arguments));
    process.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
    process.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
    return Shell.run(process, "").ok();
  }
}
