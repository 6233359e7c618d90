package dev.podwright.files;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.policy.Policies;
import dev.podwright.policy.PolicyCompiler;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Policies from files that may change. While the files are broken or emptied, the last good set
 * stays.
 */
public final class PolicyFolder {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyFolder.class);

  private final List<Path> paths;
  private final PolicyCompiler compiler;
  private volatile Policies policies;
  private PolicyFiles files;

  // The files under each of the paths.
  private List<List<SourceFile>> loaded;
  private List<List<SourceFile>> lastSeen;

  private String lastError = "";

  /**
   * Loads the policies.
   *
   * @throws BadInputException when they cannot be used
   */
  public PolicyFolder(List<Path> paths, PolicyCompiler compiler) {
    this.paths = paths;
    this.compiler = compiler;
    this.loaded = read(paths);
    this.lastSeen = loaded;
    this.files = PolicyFiles.read(SourceFile.joined(loaded), compiler);
    this.policies = files.policies();
    files.warnings().forEach(warning -> LOG.warn("{}", warning));
  }

  public Policies policies() {
    return policies;
  }

  /**
   * Loads a change once two polls in a row read the same, so that a half-written file is not used.
   */
  public void poll() {
    try {
      List<List<SourceFile>> sources = read(paths);
      boolean settled = sources.equals(lastSeen);
      lastSeen = sources;
      if (!settled || sources.equals(loaded)) {
        return;
      }
      PolicyFiles next = PolicyFiles.read(SourceFile.joined(sources), compiler);
      refuseIfEmptied(sources, next);
      files = next;
      policies = next.policies();
      loaded = sources;
      lastError = "";
      LOG.info("Reloaded {}", Text.count(policies.all().size(), "policy", "policies"));
      next.warnings().forEach(warning -> LOG.warn("{}", warning));
    } catch (BadInputException e) {
      String error = String.valueOf(e.getMessage());
      if (!error.equals(lastError)) {
        LOG.error("Keeping the last good policies:\n{}", error);
      }
      lastError = error;
    }
  }

  /** A failed write or a lost mount looks like this, and must not lift policies. */
  private void refuseIfEmptied(List<List<SourceFile>> sources, PolicyFiles next) {
    Set<String> kept = next.policies().ids();
    for (int i = 0; i < paths.size(); i++) {
      for (SourceFile source : sources.get(i)) {
        if (next.idsIn(List.of(source)).isEmpty()
            && !kept.containsAll(files.idsIn(List.of(source)))) {
          throw new BadInputException(
              source.name()
                  + ": no longer holds a policy, as after a failed write. To drop its policies, delete the file.");
        }
      }
      if (next.idsIn(sources.get(i)).isEmpty() && !kept.containsAll(files.idsIn(loaded.get(i)))) {
        throw new BadInputException(
            Text.printable(paths.get(i).toString())
                + ": no longer holds a policy, as after a failed copy. To run without its policies, restart Podwright.");
      }
    }
  }

  private static List<List<SourceFile>> read(List<Path> paths) {
    return paths.stream().map(SourceFile::readAll).toList();
  }
}
