package dev.podwright.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.SignedImage;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Something that is attached to an image: its manifest, and the one blob that it has. */
@SuppressWarnings("ArrayRecordComponent")
public record OciArtifact(String type, String manifest, byte[] blob) {
  public static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";
  public static final String NOTATION = "application/vnd.cncf.notary.signature";
  public static final String EMPTY_CONFIG = "{}";

  /** In Notation's older form, where the configuration bears the type. */
  public static OciArtifact of(Envelope envelope, SignedImage subject) {
    String type = envelope.format().isNotation() ? NOTATION : envelope.format().mediaType();
    ObjectNode manifest = Json.object().put("schemaVersion", 2).put("mediaType", MANIFEST);
    manifest.set("config", descriptor(type, EMPTY_CONFIG.getBytes(UTF_8)));
    ObjectNode layer = descriptor(envelope.format().mediaType(), envelope.bytes());
    layer.putObject("annotations").put("dev.cosignproject.cosign/signature", envelope.detached());
    manifest.putArray("layers").add(layer);
    manifest
        .putObject("subject")
        .put("mediaType", subject.mediaType())
        .put("digest", subject.digest())
        .put("size", subject.size());
    return new OciArtifact(type, manifest.toString(), envelope.bytes());
  }

  public static ObjectNode descriptor(String mediaType, byte[] bytes) {
    return Json.object()
        .put("mediaType", mediaType)
        .put("digest", digest(bytes))
        .put("size", bytes.length);
  }

  /** Its entry in a list of referrers. */
  public ObjectNode listed() {
    return descriptor(MANIFEST, manifest.getBytes(UTF_8)).put("artifactType", type);
  }

  public static String index(List<? extends JsonNode> entries) {
    ObjectNode index = Json.object().put("schemaVersion", 2);
    index.putArray("manifests").addAll(entries);
    return index.toString();
  }

  public static String digest(byte[] bytes) {
    try {
      return "sha256:"
          + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
