package dev.podwright.api;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Hashes;
import dev.podwright.image.ImageReference;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An image that holds nothing but a source bundle, so that a kubelet can pull the code. Its first
 * layer is an uncompressed tar file with {@link #FILE} in it.
 *
 * <p>An image's configuration can add variables and volumes to a container, and a submitter pushes
 * this one. So its name is a tag that gives only the layer's digest and size, from which everything
 * else follows. The webhook works out the digest, and a pod can get no other configuration.
 * Admitted workloads depend on that, so the documents must not change.
 *
 * @param repository its tag and its digest mean nothing
 */
public record CodeImage(ImageReference repository, String layerDigest, long layerSize) {
  public static final String FILE = "source.zip";

  /**
   * The second layer, which holds only the folder {@code /podwright}. The first could make that a
   * link, and so have a program of its own run in place of the one that is mounted there.
   */
  public static final String MOUNT_POINT_LAYER_DIGEST =
      "sha256:f81f2ac7ba433e52a550a73bfb74f0e6810b9c628eb610976ea5ab648b209d66";

  private static final int MOUNT_POINT_LAYER_SIZE = 1536;
  private static final String LAYER_TYPE = "application/vnd.oci.image.layer.v1.tar";

  /** On the index, so that the layer can be found from any other tag. */
  public static final String TAG_ANNOTATION = Api.GROUP + "/tag";

  private static final Pattern TAG = Pattern.compile("layer-([a-f0-9]{64})-([1-9][0-9]{0,10})");

  /** A manifest or a configuration. */
  public record Part(String mediaType, String json) {
    public String digest() {
      return "sha256:" + Hashes.sha256(json);
    }

    private ObjectNode descriptor() {
      return CodeImage.descriptor(mediaType, digest(), json.length());
    }
  }

  /** Reads what {@link #toString} wrote. Empty for anything else. */
  public static Optional<CodeImage> parse(String text) {
    Optional<ImageReference> image =
        ImageReference.tryParse(text).filter(named -> !named.hasDigest());
    Matcher tag = TAG.matcher(image.map(ImageReference::tag).orElse(""));
    return tag.matches()
        ? Optional.of(
            new CodeImage(image.get(), "sha256:" + tag.group(1), Long.parseLong(tag.group(2))))
        : Optional.empty();
  }

  public String tag() {
    return "layer-" + layerDigest.substring("sha256:".length()) + "-" + layerSize;
  }

  /** As a pod names it. */
  public ImageReference pinned() {
    return new ImageReference(
        repository.spelling(),
        repository.registry(),
        repository.repository(),
        "",
        index().digest());
  }

  /** Those on which the helper image can run. */
  public static List<String> architectures() {
    return List.of("amd64", "arm64");
  }

  public Part configuration(String architecture) {
    ObjectNode config = platform(architecture);
    config.putObject("config").put("User", "65532:65532");
    config
        .putObject("rootfs")
        .put("type", "layers")
        .putArray("diff_ids")
        .add(layerDigest)
        .add(MOUNT_POINT_LAYER_DIGEST);
    return new Part("application/vnd.oci.image.config.v1+json", config.toString());
  }

  public Part manifest(String architecture) {
    String type = "application/vnd.oci.image.manifest.v1+json";
    ObjectNode manifest = Json.object().put("schemaVersion", 2).put("mediaType", type);
    manifest.set("config", configuration(architecture).descriptor());
    manifest
        .putArray("layers")
        .add(descriptor(LAYER_TYPE, layerDigest, layerSize))
        .add(descriptor(LAYER_TYPE, MOUNT_POINT_LAYER_DIGEST, MOUNT_POINT_LAYER_SIZE));
    return new Part(type, manifest.toString());
  }

  public Part index() {
    String type = "application/vnd.oci.image.index.v1+json";
    ObjectNode index = Json.object().put("schemaVersion", 2).put("mediaType", type);
    ArrayNode manifests = index.putArray("manifests");
    architectures()
        .forEach(
            name -> manifests.add(manifest(name).descriptor().set("platform", platform(name))));
    index.putObject("annotations").put(TAG_ANNOTATION, tag());
    return new Part(type, index.toString());
  }

  private static ObjectNode platform(String architecture) {
    return Json.object().put("architecture", architecture).put("os", "linux");
  }

  private static ObjectNode descriptor(String mediaType, String digest, long size) {
    return Json.object().put("mediaType", mediaType).put("digest", digest).put("size", size);
  }

  /** The value of {@link Annotations#SOURCE_IMAGE}. */
  @Override
  public String toString() {
    return repository.spelling() + ":" + tag();
  }
}
