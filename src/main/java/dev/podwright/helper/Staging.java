package dev.podwright.helper;

import dev.podwright.api.StagingTask;
import dev.podwright.base.json.Json;
import dev.podwright.bundles.archive.ClaimDirectory;
import dev.podwright.bundles.archive.UploadProtocol;
import dev.podwright.bundles.staging.Stager;
import dev.podwright.injection.Injected;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The main class of a staging pod. It reads its task from the environment, and leaves the outcome
 * as its termination message.
 */
public final class Staging {
  private static final Duration WAIT_FOR_UPLOAD = Duration.ofMinutes(5);

  private Staging() {}

  public static void main(String[] arguments) throws IOException {
    StagingTask task =
        Json.MAPPER.readValue(System.getenv(StagingTask.VARIABLE), StagingTask.class);
    StagingTask.Report outcome =
        new Stager(
                task,
                new ClaimDirectory(Path.of(Injected.CLAIM_PATH)),
                Path.of(StagingTask.SECRETS_PATH))
            .run(UploadProtocol.PORT, WAIT_FOR_UPLOAD);
    System.out.println(outcome.message());
    Files.writeString(Path.of("/dev/termination-log"), Json.MAPPER.writeValueAsString(outcome));
    System.exit(outcome.reason().isEmpty() ? 0 : 1);
  }
}
