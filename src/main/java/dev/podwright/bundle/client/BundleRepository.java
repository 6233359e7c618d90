package dev.podwright.bundle.client;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Artifacts;
import dev.podwright.registry.FileArtifact;
import dev.podwright.registry.RegistriesFile;
import dev.podwright.registry.credentials.Credential;
import dev.podwright.registry.credentials.DockerLogin;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/**
 * The registry repository that {@code --oci} names, where bundles are stored as OCI artifacts.
 *
 * @param pullSecrets those that the cluster needs to pull from it
 */
public record BundleRepository(
    ImageReference target, List<String> pullSecrets, RegistriesFile registries) {
  static FileArtifact artifact(String digest, long size) {
    return new FileArtifact(
        "application/vnd.podwright.source-bundle.v1",
        "application/zip",
        "source.zip",
        digest,
        size);
  }

  /** The {@code spec.source} of a SourceBundle that is fetched from here. */
  ObjectNode source(FileArtifact bundle) {
    ObjectNode source = Json.object().put("oci", bundle.referenceIn(target).toString());
    return pullSecrets.isEmpty() ? source : source.set("pullSecrets", Json.array(pullSecrets));
  }

  /** The credentials of the registry settings come before those of {@code docker login}. */
  private Credential credential() {
    return registries
        .route(target.registry())
        .keyring()
        .get()
        .flatMap(keyring -> keyring.credentialsFor(target).stream().findFirst())
        .or(() -> DockerLogin.credentialFor(target))
        .orElse(Credential.ANONYMOUS);
  }

  void push(Vertx vertx, Path archive, String digest) {
    try {
      new Artifacts(vertx, registries::ownRoute)
          .push(tagged(digest), artifact(digest, Files.size(archive)), archive, credential());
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

  /** Registries garbage-collect untagged manifests, so the default tag comes from the digest. */
  private ImageReference tagged(String digest) {
    return target.tag().isEmpty()
        ? new ImageReference(
            target.spelling(),
            target.registry(),
            target.repository(),
            "bundle-" + digest.substring(digest.indexOf(':') + 1),
            "")
        : target;
  }
}
