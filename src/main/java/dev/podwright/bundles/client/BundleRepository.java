package dev.podwright.bundles.client;

import dev.podwright.api.CodeImage;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.bundles.archive.CodeLayer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import dev.podwright.registry.RegistriesFile;
import dev.podwright.registry.auth.DockerLogin;
import dev.podwright.registry.transfer.Artifacts;
import dev.podwright.registry.transfer.FileArtifact;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * The registry repository that {@code --oci} names, where bundles are stored: as OCI artifacts for
 * staging, or as images for nodes to pull.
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
      throw failure("push", e);
    }
  }

  /** Returns false when the repository had the code already. */
  boolean push(Vertx vertx, CodeImage image, Path layer, String digest) {
    try {
      return new Artifacts(vertx, registries::ownRoute)
          .push(
              image,
              target.tag().isEmpty() ? imageTag(digest) : target.tag(),
              layer,
              CodeLayer.mountPointLayer(),
              credential());
    } catch (IOException e) {
      throw failure("push", e);
    }
  }

  private static String imageTag(String digest) {
    return "code-" + digest.substring(digest.indexOf(':') + 1);
  }

  /** The image that was pushed here for a bundle, if there is one. */
  public Optional<CodeImage> imageOf(Vertx vertx, String digest) {
    try {
      return new Artifacts(vertx, registries::ownRoute)
          .manifest(ImageReference.parse(target.spelling() + ":" + imageTag(digest)), credential())
          .flatMap(
              index ->
                  CodeImage.parse(
                      target.spelling()
                          + ":"
                          + Json.text(index, "annotations", CodeImage.TAG_ANNOTATION)));
    } catch (IOException e) {
      throw failure("pull", e);
    }
  }

  public void download(Vertx vertx, String blob, OutputStream out) {
    try {
      new Artifacts(vertx, registries::ownRoute).blob(target, blob, credential(), out);
    } catch (IOException e) {
      throw failure("pull", e);
    }
  }

  private FailureException failure(String action, IOException error) {
    return new FailureException(
        "Cannot "
            + action
            + " the code in "
            + target.spelling()
            + ": "
            + error.getMessage()
            + ". Check the repository's name, and that `docker login "
            + target.registry()
            + "` lets you "
            + action
            + ".",
        error);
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
