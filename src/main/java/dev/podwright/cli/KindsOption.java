package dev.podwright.cli;

import dev.podwright.app.ReviewSettings;
import dev.podwright.catalog.Catalog;
import dev.podwright.files.WorkloadKindsFile;
import dev.podwright.review.ReviewerFactory;
import dev.podwright.workload.WorkloadKinds;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of every command that tells workloads from other objects. */
final class KindsOption {
  @Option(
      names = "--workload-kinds",
      paramLabel = "FILE",
      description =
          "A file that declares more workload kinds, and the paths of their pod templates.")
  private @Nullable Path file;

  WorkloadKinds kinds() {
    return file == null ? WorkloadKinds.STANDARD : WorkloadKindsFile.load(file);
  }

  /** For a command whose result does not depend on the image that injected containers run. */
  ReviewerFactory reviewers() {
    return new ReviewerFactory(
        Catalog.STANDARD.pipeline(ReviewSettings.defaults().helper()), kinds());
  }
}
