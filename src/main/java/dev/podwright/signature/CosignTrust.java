package dev.podwright.signature;

import static dev.podwright.signature.InvalidSignatureException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.util.Arrays;
import tools.jackson.databind.JsonNode;

/** The public keys whose cosign signatures count. */
public record CosignTrust(List<PublicKey> keys) {
  /** Attestations, such as a signed SBOM, come in the same kind of bundle with another type. */
  public static final String SIGNATURE_PREDICATE = "https://sigstore.dev/cosign/sign/v1";

  private static final String STATEMENT_TYPE = "application/vnd.in-toto+json";
  private static final int MAX_SIGNATURES = 10;
  private static final Verification OTHER_KEY =
      Verification.wrongSigner("its cosign signature was not made with one of the policy's keys");

  public static boolean supports(PublicKey key) {
    return key instanceof ECPublicKey || key instanceof RSAPublicKey;
  }

  /** The form that cosign 2 keeps under a {@code .sig} tag. */
  Verification verifyDetached(Envelope envelope, SignedImage image)
      throws GeneralSecurityException {
    if (!isSigned(envelope.bytes(), envelope.detached())) {
      return OTHER_KEY;
    }
    JsonNode critical = Json.withLowerCaseKeys(Documents.json(envelope.bytes())).path("critical");
    require(
        Json.text(critical, "type").equals("cosign container image signature"),
        "what it signs is not an image");
    require(
        Json.text(critical, "image", "docker-manifest-digest").equals(image.digest()),
        "it is for another image");
    return Verification.verified(Instant.MAX);
  }

  /** The form that cosign 3 attaches to the image. */
  Verification verifyBundle(Envelope envelope, SignedImage image) throws GeneralSecurityException {
    JsonNode dsse = Documents.json(envelope.bytes()).path("dsseEnvelope");
    if (!Json.text(dsse, "payloadType").equals(STATEMENT_TYPE)) {
      return Verification.UNSIGNED;
    }
    byte[] payload = dsse.path("payload").binaryValue();
    JsonNode statement = Documents.json(payload);
    if (!Json.text(statement, "predicateType").equals(SIGNATURE_PREDICATE)) {
      return Verification.UNSIGNED;
    }
    String header =
        "DSSEv1 " + STATEMENT_TYPE.length() + " " + STATEMENT_TYPE + " " + payload.length + " ";
    byte[] signed = Arrays.concatenate(header.getBytes(UTF_8), payload);
    for (JsonNode signature :
        dsse.path("signatures").valueStream().limit(MAX_SIGNATURES).toList()) {
      if (isSigned(signed, Json.text(signature, "sig"))) {
        String[] digest = image.digest().split(":", 2);
        require(
            statement
                .path("subject")
                .valueStream()
                .anyMatch(subject -> Json.text(subject, "digest", digest[0]).equals(digest[1])),
            "it is for another image");
        return Verification.verified(Instant.MAX);
      }
    }
    return OTHER_KEY;
  }

  private boolean isSigned(byte[] content, String base64) throws GeneralSecurityException {
    byte[] signature = Base64.getDecoder().decode(base64);
    for (PublicKey key : keys) {
      for (String algorithm : algorithmsOf(key)) {
        Signature verifier = Signature.getInstance(algorithm);
        verifier.initVerify(key);
        verifier.update(content);
        try {
          if (verifier.verify(signature)) {
            return true;
          }
        } catch (SignatureException e) {
          // A signature by a key of another kind or size does not even parse.
        }
      }
    }
    return false;
  }

  /** cosign 2 hashes with SHA-256 whatever the curve, and cosign 3 with the curve's own hash. */
  private static List<String> algorithmsOf(PublicKey key) {
    if (!(key instanceof ECPublicKey ec)) {
      return List.of("SHA256withRSA");
    }
    return IntStream.of(256, Math.min(512, ec.getParams().getOrder().bitLength()))
        .distinct()
        .mapToObj(bits -> "SHA" + bits + "withECDSA")
        .toList();
  }
}
