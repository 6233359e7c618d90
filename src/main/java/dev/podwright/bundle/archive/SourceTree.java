package dev.podwright.bundle.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The files of a folder that go into its bundle, and the credentials and links that are left out,
 * which the user is told about.
 */
public final class SourceTree {
  private static final int LARGEST_LISTED = 5;

  /** Past a limit, counting goes on this far, so that the refusal can name the largest folders. */
  private static final int COUNT_BEYOND_LIMIT = 3;

  private static final Set<PosixFilePermission> EXECUTE =
      EnumSet.of(
          PosixFilePermission.OWNER_EXECUTE,
          PosixFilePermission.GROUP_EXECUTE,
          PosixFilePermission.OTHERS_EXECUTE);

  private record Usage(long bytes, long files) {
    Usage plus(Usage other) {
      return new Usage(bytes + other.bytes, files + other.files);
    }
  }

  private final Path root;
  private final BundleLimits limits;
  private final IgnoreRules excludes;
  private final Optional<Object> outputKey;
  private final List<BundleEntry> members = new ArrayList<>();
  private final LeftOut credentials = new LeftOut();
  private final LeftOut links = new LeftOut();
  private final Map<String, Usage> byTopFolder = new HashMap<>();
  private Usage total = new Usage(0, 0);
  private long nameBytes;
  private long folders;

  private SourceTree(
      Path root, List<String> excludes, Optional<Object> outputKey, BundleLimits limits) {
    this.root = root;
    this.limits = limits;
    this.excludes =
        IgnoreRules.NONE.plus(
            "", excludes.stream().map(pattern -> pattern.replaceFirst("^\\./", "/")).toList());
    this.outputKey = outputKey;
  }

  /**
   * Chooses the files.
   *
   * @param excludes patterns in git's syntax, which take precedence over the folder's ignore files
   * @param output where the bundle will go. An earlier one there is not packed into the new one
   * @throws BadInputException when the folder cannot be read, is empty, or is past a limit
   */
  public static SourceTree scan(
      Path root, List<String> excludes, Path output, BundleLimits limits) {
    String shown = Text.printable(root.toString());
    if (!Files.isDirectory(root)) {
      throw new BadInputException(
          shown + ": is not a folder. Name the folder that holds the source.");
    }
    SourceTree tree;
    try {
      tree =
          new SourceTree(
              root,
              excludes,
              Files.exists(output)
                  ? Optional.ofNullable(attributes(output).fileKey())
                  : Optional.empty(),
              limits);
      tree.walk(root, "", IgnoreRules.NONE, IgnoreRules.NONE);
    } catch (IOException e) {
      throw new BadInputException(
          shown
              + ": cannot be read ("
              + BundleException.reason(e)
              + "). Fix that, or list it in .podwrightignore.",
          e);
    }
    if (tree.isPastLimits()) {
      throw new BadInputException(shown + ": " + tree.describeExcess());
    }
    if (tree.members.isEmpty()) {
      throw new BadInputException(
          shown
              + ": has no file to pack. Check the path, its .gitignore and .podwrightignore, and --exclude.");
    }
    tree.members.sort(Comparator.comparing(BundleEntry::name, EntryNames.ORDER));
    return tree;
  }

  Path root() {
    return root;
  }

  List<BundleEntry> members() {
    return members;
  }

  public int files() {
    return members.size();
  }

  public long bytes() {
    return total.bytes();
  }

  public LeftOut credentialsLeftOut() {
    return credentials;
  }

  /** Symbolic links, and special files such as sockets. */
  public LeftOut linksLeftOut() {
    return links;
  }

  private void walk(Path folder, String prefix, IgnoreRules outerGit, IgnoreRules outerOwn)
      throws IOException {
    IgnoreRules git = outerGit.plusFile(prefix, folder.resolve(".gitignore"));
    IgnoreRules own = outerOwn.plusFile(prefix, folder.resolve(".podwrightignore"));
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      for (Path path : entries) {
        if (hasCountedEnough()) {
          return;
        }
        Optional<String> lastPart = EntryNames.lastPart(path);
        String name = prefix + lastPart.orElse(path.getFileName().toString());
        PosixFileAttributes attributes = attributes(path);
        if (outputKey.filter(key -> key.equals(attributes.fileKey())).isPresent()
            || !isWanted(name, path, attributes, git, own)) {
          continue;
        }
        (lastPart.isEmpty() ? Optional.of("has a name that is not UTF-8") : EntryNames.fault(name))
            .ifPresent(
                fault -> {
                  throw new BadInputException(
                      Text.printable(root.toString())
                          + ": "
                          + Text.quote(name)
                          + " "
                          + fault
                          + ". Rename it, or list it in .podwrightignore.");
                });
        if (attributes.isDirectory()) {
          folders++;
          walk(path, name + "/", git, own);
        } else {
          add(
              new BundleEntry(
                  name,
                  attributes.size(),
                  !Collections.disjoint(attributes.permissions(), EXECUTE)));
        }
      }
    }
  }

  private boolean isWanted(
      String name, Path path, PosixFileAttributes attributes, IgnoreRules git, IgnoreRules own)
      throws IOException {
    boolean isFolder = attributes.isDirectory();
    Optional<IgnoreRules.Rule> rule =
        excludes.match(name, isFolder).or(() -> own.match(name, isFolder));
    if (rule.filter(IgnoreRules.Rule::ignores).isPresent()) {
      return false;
    }
    // `!src/**` includes again what .gitignore leaves out, but must not include src/.env.
    boolean askedForByName =
        rule.filter(found -> found.names(name.substring(name.lastIndexOf('/') + 1))).isPresent();
    if (!askedForByName && DefaultExcludes.isClutter(name, path, isFolder)) {
      return false;
    }
    if (!askedForByName && DefaultExcludes.isNamedAsCredential(name, isFolder)) {
      credentials.add(name);
      return false;
    }
    if (rule.isEmpty() && git.ignores(name, isFolder)) {
      return false;
    }
    if (!isFolder && !attributes.isRegularFile()) {
      links.add(name);
      return false;
    }
    if (!isFolder && !askedForByName && DefaultExcludes.holdsPrivateKey(path)) {
      credentials.add(name);
      return false;
    }
    return true;
  }

  private void add(BundleEntry member) {
    var usage = new Usage(member.size(), 1);
    total = total.plus(usage);
    nameBytes += member.name().getBytes(UTF_8).length;
    int slash = member.name().indexOf('/');
    byTopFolder.merge(slash < 0 ? "./" : member.name().substring(0, slash + 1), usage, Usage::plus);
    if (!isPastLimits()) {
      members.add(member);
    }
  }

  private boolean isPastLimits() {
    return total.bytes() > limits.maxBytes()
        || Math.max(total.files(), folders) > limits.maxFiles()
        || nameBytes > limits.maxNameBytes();
  }

  private boolean hasCountedEnough() {
    return total.files() + folders
        > (long) COUNT_BEYOND_LIMIT * Math.max(limits.maxFiles(), BundleLimits.DEFAULT.maxFiles());
  }

  private String describeExcess() {
    boolean bySize = total.bytes() > limits.maxBytes();
    String excess =
        bySize
            ? BundleLimits.format(total.bytes())
                + ", and the limit is "
                + BundleLimits.format(limits.maxBytes())
                + " (--max-size)"
            : nameBytes > limits.maxNameBytes()
                ? BundleLimits.format(nameBytes)
                    + " of file names, and the limit is "
                    + BundleLimits.format(limits.maxNameBytes())
                    + " (--max-files)"
                : Text.count(total.files(), "file", "files")
                    + " and "
                    + Text.count(folders, "folder", "folders")
                    + ", and the limit is "
                    + limits.maxFiles()
                    + " of each (--max-files)";
    return byTopFolder.entrySet().stream()
        .sorted(
            Comparator.<Map.Entry<String, Usage>>comparingLong(
                    entry -> -(bySize ? entry.getValue().bytes() : entry.getValue().files()))
                .thenComparing(Map.Entry::getKey))
        .limit(LARGEST_LISTED)
        .map(
            entry ->
                "\n  "
                    + Text.printable(entry.getKey())
                    + ": "
                    + BundleLimits.format(entry.getValue().bytes())
                    + " in "
                    + Text.count(entry.getValue().files(), "file", "files"))
        .collect(
            joining(
                "",
                "holds "
                    + (hasCountedEnough() ? "at least " : "")
                    + excess
                    + ". List what is not source in .podwrightignore, or use --exclude. The largest folders:",
                ""));
  }

  private static PosixFileAttributes attributes(Path path) throws IOException {
    return Files.readAttributes(path, PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
  }
}
