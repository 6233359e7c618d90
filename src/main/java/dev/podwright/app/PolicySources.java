package dev.podwright.app;

import dev.podwright.files.PolicyFolder;
import dev.podwright.policy.Policies;
import dev.podwright.policy.PolicyCompiler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a server's policies up to date from files, where it does not take them from the cluster.
 */
public final class PolicySources {
  private static final Logger LOG = LoggerFactory.getLogger(PolicySources.class);

  private PolicySources() {}

  public static Supplier<Optional<Policies>> files(List<Path> paths, PolicyCompiler compiler) {
    var folder = new PolicyFolder(paths, compiler);
    if (folder.policies().all().isEmpty()) {
      LOG.warn("There is no policy in {} yet, so every workload is admitted", paths);
    }
    Runtimes.repeat(Runtimes.thread("policies"), Duration.ofMillis(500), folder::poll);
    return () -> Optional.of(folder.policies());
  }
}
