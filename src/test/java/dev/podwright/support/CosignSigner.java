package dev.podwright.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.signature.CosignTrust;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.Trust;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.Signature;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Makes cosign's two forms of signature, for the cases that the real program will not make. */
public record CosignSigner(KeyPair keys, String algorithm) {
  public CosignSigner() {
    this(Authority.ecKeys(256), "SHA256withECDSA");
  }

  public Envelope detached(String digest) {
    ObjectNode payload = Json.object();
    payload
        .putObject("critical")
        .put("type", "cosign container image signature")
        .putObject("image")
        .put("docker-manifest-digest", digest);
    return new Envelope(Envelope.Format.COSIGN_TAG, Json.bytes(payload), sign(payload.toString()));
  }

  public Envelope bundle(String digest, String predicate) {
    ObjectNode statement = Json.object().put("predicateType", predicate);
    statement
        .putArray("subject")
        .addObject()
        .putObject("digest")
        .put("sha256", digest.substring("sha256:".length()));
    String type = "application/vnd.in-toto+json";
    ObjectNode bundle = Json.object();
    bundle
        .putObject("dsseEnvelope")
        .put("payloadType", type)
        .put("payload", Json.bytes(statement))
        .putArray("signatures")
        .addObject()
        .put(
            "sig",
            sign("DSSEv1 28 " + type + " " + statement.toString().length() + " " + statement));
    return new Envelope(Envelope.Format.COSIGN_BUNDLE, Json.bytes(bundle), "");
  }

  public Trust trust() {
    return new Trust(Optional.empty(), Optional.of(new CosignTrust(List.of(keys.getPublic()))));
  }

  private String sign(String text) {
    try {
      Signature signature = Signature.getInstance(algorithm);
      signature.initSign(keys.getPrivate());
      signature.update(text.getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
