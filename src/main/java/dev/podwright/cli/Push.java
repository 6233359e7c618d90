package dev.podwright.cli;

import static java.util.Objects.requireNonNull;

import dev.podwright.api.BundleRef;
import dev.podwright.app.Runtimes;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Durations;
import dev.podwright.base.text.FailureException;
import dev.podwright.bundle.archive.BundleException;
import dev.podwright.console.Terminal;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.Meta;
import dev.podwright.kube.Cluster;
import dev.podwright.registry.Artifacts;
import dev.podwright.registry.Credential;
import dev.podwright.registry.RegistriesFile;
import io.vertx.core.Vertx;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.ZipFile;
import tools.jackson.databind.node.ObjectNode;

/** One folder on its way to a claim, for {@code bundle push} and {@code submit}. */
final class Push implements AutoCloseable {
  private final Terminal terminal;
  private final PushOptions options;
  private final Optional<ImageReference> repository;
  private final RegistriesFile registries;
  private final Vertx vertx;
  private final Cluster cluster;
  private final Path archive =
      Path.of(System.getProperty("java.io.tmpdir"), "podwright-" + UUID.randomUUID(), "source.zip");

  Push(Terminal terminal, PushOptions options) {
    this.terminal = terminal;
    this.options = options;
    this.repository = options.validatedRepository();
    this.registries =
        options.registries == null ? RegistriesFile.NONE : RegistriesFile.load(options.registries);
    this.vertx = Runtimes.vertx();
    try {
      this.cluster = options.cluster.connect(vertx);
    } catch (RuntimeException e) {
      vertx.close();
      throw e;
    }
  }

  Cluster cluster() {
    return cluster;
  }

  /** Packs the folder, and says how the cluster is to get it. Nothing leaves this machine. */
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
      String digest = options.packing.pack(terminal, folder, archive);
      ObjectNode source = Json.object();
      if (repository.isPresent()) {
        source.put(
            "oci", Artifacts.pinned(repository.get(), digest, Files.size(archive)).toString());
        if (!options.pullSecrets.isEmpty()) {
          source.set("pullSecrets", Json.array(options.pullSecrets));
        }
      } else {
        source.putObject("upload");
      }
      return new BundleRef(digest, claim, source);
    } catch (IOException e) {
      throw new FailureException(
          "Cannot write a temporary file: " + BundleException.reason(e) + ". Check the free space.",
          e);
    }
  }

  boolean holds(String file) {
    try (var zip = new ZipFile(archive.toFile())) {
      return zip.getEntry(file) != null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns when the claim holds a copy that was verified just now. */
  void stage(String namespace, BundleRef bundle) {
    ObjectNode wanted = bundle.toSourceBundle();
    if (!options.name.isEmpty()) {
      wanted.withObject("/metadata").put("name", options.name);
    }
    Optional.ofNullable(options.runAsUser)
        .ifPresent(user -> wanted.withObject("/spec").put("runAsUser", user));
    Optional.ofNullable(options.fsGroup)
        .ifPresent(group -> wanted.withObject("/spec").put("fsGroup", group));
    var request = new StagingRequest(terminal, cluster, namespace, wanted);
    String what =
        "SourceBundle " + namespace + "/" + Meta.name(wanted) + " on claim " + bundle.claimName();
    if (options.dryRun) {
      request.place(true);
      terminal.err().println("Would stage " + what + " (dry run).");
      return;
    }
    repository.ifPresent(target -> pushTo(target, bundle));
    terminal.err().println("Staging " + what + ".");
    request.place(false);
    terminal.err().println(request.await(archive, Durations.ofFlag("--timeout", options.timeout)));
  }

  private void pushTo(ImageReference target, BundleRef bundle) {
    Optional<Credential> credential =
        registries
            .route(target.registry())
            .keyring()
            .get()
            .flatMap(keyring -> keyring.credentialsFor(target).stream().findFirst())
            .or(() -> DockerLogin.credentialFor(target));
    terminal.err().println("Pushing " + Json.text(bundle.source(), "oci"));
    try {
      new Artifacts(vertx, registries::ownRoute).push(target, archive, bundle.digest(), credential);
    } catch (IOException e) {
      throw new FailureException(
          "--oci: "
              + e.getMessage()
              + ". Check the repository's name, and that `docker login "
              + target.registry()
              + "` lets you push.",
          e);
    }
  }

  @Override
  public void close() {
    var unused = archive.toFile().delete();
    cluster.close();
    vertx.close();
  }
}
