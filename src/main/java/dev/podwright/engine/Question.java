package dev.podwright.engine;

import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.Resource;
import dev.podwright.signature.Trust;
import dev.podwright.signature.Verification;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Something that the engine needs looked up.
 *
 * @param <T> the type of the answer
 */
@SuppressWarnings("UnusedTypeParameter") // It ties each question to its answer in Facts.
public sealed interface Question<T> {
  /**
   * Has a method for each kind of question, so that a new kind does not compile until it is
   * answered.
   */
  interface Visitor<R> {
    R namespaceLabels(NamespaceLabels question);

    R object(StoredObject question);

    R objects(StoredObjects question);

    R digest(Digest question);

    R entrypoint(Entrypoint question);

    R available(Available question);

    R signatures(Signatures question);

    R endOfLife(EndOfLife question);
  }

  <R> R accept(Visitor<R> visitor);

  /** A namespace's labels. */
  record NamespaceLabels(String namespace) implements Question<Map<String, String>> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.namespaceLabels(this);
    }
  }

  /** The digest of an image; of the index, when it has one. */
  record Digest(ImageReference image, PullAccess access) implements Question<String> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.digest(this);
    }
  }

  /** What an image runs when it is given no command. */
  record Entrypoint(ImageReference image, PullAccess access) implements Question<ImageCommands> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.entrypoint(this);
    }
  }

  /** Whether a node could pull the image now. No answer from before an outage will do. */
  record Available(ImageReference image, PullAccess access) implements Question<Boolean> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.available(this);
    }
  }

  /**
   * What the signatures of an image come to. It is missing when the image itself is.
   *
   * @param image with its digest
   * @param at the same digest, in the repository that is asked for the signatures
   */
  record Signatures(ImageReference image, ImageReference at, Trust trust, PullAccess access)
      implements Question<Verification> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.signatures(this);
    }
  }

  /** When an image's support ends. It is missing when the image has no such date. */
  record EndOfLife(ImageReference image, PullAccess access) implements Question<Instant> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.endOfLife(this);
    }
  }

  /**
   * An object in the cluster.
   *
   * @param namespace empty for one that has none
   * @param uid the one that is expected, or empty. It keeps a cache from answering with an earlier
   *     object of the same name
   */
  record StoredObject(Resource resource, String namespace, String name, String uid)
      implements Question<JsonNode> {
    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.object(this);
    }
  }

  /** The objects in a namespace that have these strings in the fields of their spec. */
  record StoredObjects(Resource resource, String namespace, Map<String, String> spec)
      implements Question<List<JsonNode>> {
    public boolean matches(JsonNode object) {
      return spec.entrySet().stream()
          .allMatch(field -> Json.text(object, "spec", field.getKey()).equals(field.getValue()));
    }

    @Override
    public <R> R accept(Visitor<R> visitor) {
      return visitor.objects(this);
    }
  }
}
