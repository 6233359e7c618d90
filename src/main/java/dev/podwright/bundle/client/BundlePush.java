package dev.podwright.bundle.client;

import static java.util.Objects.requireNonNull;

import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.bundle.archive.BundleException;
import dev.podwright.console.Terminal;
import dev.podwright.k8s.Meta;
import dev.podwright.kube.Cluster;
import dev.podwright.registry.FileArtifact;
import io.vertx.core.Vertx;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.UUID;
import java.util.zip.ZipFile;
import tools.jackson.databind.node.ObjectNode;

/** Packs one folder into a temporary file, and stages it on a claim. Closing removes the file. */
public final class BundlePush implements AutoCloseable {
  private final Terminal terminal;
  private final PushSettings settings;
  private final Vertx vertx;
  private final Cluster cluster;
  private final Path archive =
      Path.of(System.getProperty("java.io.tmpdir"), "podwright-" + UUID.randomUUID(), "source.zip");

  public BundlePush(Terminal terminal, PushSettings settings, Vertx vertx, Cluster cluster) {
    this.terminal = terminal;
    this.settings = settings;
    this.vertx = vertx;
    this.cluster = cluster;
  }

  /** Packs and stages a folder, and returns the bundle's digest. */
  public String run(Path folder) {
    String namespace = settings.namespace().isEmpty() ? cluster.namespace() : settings.namespace();
    String claim =
        settings.claim().isEmpty()
            ? ClaimChooser.choose(cluster, namespace, Set.of())
            : settings.claim();
    BundleRef bundle = pack(folder, claim);
    stage(namespace, bundle);
    return bundle.digest();
  }

  /**
   * Packs the folder, and returns where the cluster will get it from. Nothing leaves this machine.
   */
  BundleRef pack(Path folder, String claim) {
    try {
      // A folder of its own keeps the source from the machine's other users.
      File own =
          Files.createDirectory(
                  requireNonNull(archive.getParent()),
                  PosixFilePermissions.asFileAttribute(
                      PosixFilePermissions.fromString("rwx------")))
              .toFile();
      own.deleteOnExit();
      archive.toFile().deleteOnExit();
      String digest = settings.packer().pack(terminal, folder, archive);
      FileArtifact artifact = BundleRepository.artifact(digest, Files.size(archive));
      ObjectNode source =
          settings
              .repository()
              .map(repository -> repository.source(artifact))
              .orElseGet(() -> Json.object().set("upload", Json.object()));
      return new BundleRef(digest, claim, source);
    } catch (IOException e) {
      throw new FailureException(
          "Cannot write a temporary file: " + BundleException.reason(e) + ". Check the free space.",
          e);
    }
  }

  boolean contains(String file) {
    try (var zip = new ZipFile(archive.toFile())) {
      return zip.getEntry(file) != null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns when the claim holds a copy that was verified just now. */
  void stage(String namespace, BundleRef bundle) {
    ObjectNode wanted = bundle.toSourceBundle();
    if (!settings.name().isEmpty()) {
      wanted.withObject("/metadata").put("name", settings.name());
    }
    settings.runAsUser().ifPresent(user -> wanted.withObject("/spec").put("runAsUser", user));
    settings.fsGroup().ifPresent(group -> wanted.withObject("/spec").put("fsGroup", group));
    var request = new StagingRequest(terminal, cluster, namespace, wanted);
    String what =
        "SourceBundle " + namespace + "/" + Meta.name(wanted) + " on claim " + bundle.claimName();
    if (settings.dryRun()) {
      request.createOrRestage(true);
      terminal.err().println("Would stage " + what + " (dry run).");
      return;
    }
    settings.repository().ifPresent(repository -> pushTo(repository, bundle));
    terminal.err().println("Staging " + what + ".");
    request.createOrRestage(false);
    terminal.err().println(request.await(archive, settings.timeout()));
  }

  private void pushTo(BundleRepository repository, BundleRef bundle) {
    terminal.err().println("Pushing " + Json.text(bundle.source(), "oci"));
    repository.push(vertx, archive, bundle.digest());
  }

  @Override
  public void close() {
    var unused = archive.toFile().delete();
  }
}
