package dev.podwright.files;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.policy.Policies;
import dev.podwright.policy.PolicyCompiler;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Policies from files that may change. While the files are broken, the last good set stays. */
public final class PolicyFolder {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyFolder.class);

  private final List<Path> paths;
  private final PolicyCompiler compiler;
  private volatile Policies policies;
  private List<SourceFile> loaded;
  private List<SourceFile> lastSeen;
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
    this.policies = PolicyFiles.load(loaded, compiler);
  }

  public Policies policies() {
    return policies;
  }

  /**
   * Loads a change once two polls in a row read the same, so that a half-written file is not used.
   */
  public void poll() {
    try {
      List<SourceFile> sources = read(paths);
      boolean settled = sources.equals(lastSeen);
      lastSeen = sources;
      if (!settled || sources.equals(loaded)) {
        return;
      }
      for (SourceFile source : sources) {
        if (source.text().isEmpty()
            && loaded.stream()
                .anyMatch(old -> old.name().equals(source.name()) && !old.text().isEmpty())) {
          throw new BadInputException(
              source.name()
                  + ": has become empty, as after a failed write. To drop its policies, delete it or comment them out.");
        }
      }
      policies = PolicyFiles.load(sources, compiler);
      loaded = sources;
      lastError = "";
      LOG.info("Reloaded {}", Text.count(policies.all().size(), "policy", "policies"));
    } catch (BadInputException e) {
      String error = String.valueOf(e.getMessage());
      if (!error.equals(lastError)) {
        LOG.error("Keeping the last good policies:\n{}", error);
      }
      lastError = error;
    }
  }

  private static List<SourceFile> read(List<Path> paths) {
    return paths.stream().flatMap(path -> SourceFile.readAll(path).stream()).distinct().toList();
  }
}
