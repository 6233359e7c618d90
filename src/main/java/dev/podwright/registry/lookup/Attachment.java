package dev.podwright.registry.lookup;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.base.text.Times;
import dev.podwright.signature.CosignTrust;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.Trust;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/**
 * What a list of referrers says of one of them. None of it is signed.
 *
 * @param type its artifactType; empty when the list does not tell
 * @param predicate for a Sigstore bundle, what it says that it attests; or empty
 */
record Attachment(
    String digest, String type, String predicate, Instant created, Optional<Instant> endOfLife) {
  private static final String NOTATION = "application/vnd.cncf.notary.signature";
  private static final String LIFECYCLE = "application/vnd.microsoft.artifact.lifecycle";
  private static final String END_OF_LIFE = "vnd.microsoft.artifact.lifecycle.end-of-life.date";

  /** cosign 3 lists its signatures with this type, where a registry lacks the referrers API. */
  private static final String NO_TYPE = "application/vnd.oci.empty.v1+json";

  private static final int MAX_TEXT_BYTES = 256;

  static Attachment of(JsonNode entry) {
    String type = Text.cut(Json.text(entry, "artifactType"), MAX_TEXT_BYTES);
    return new Attachment(
        Text.cut(Json.text(entry, "digest"), MAX_TEXT_BYTES),
        type.equals(NO_TYPE) ? "" : type,
        annotation(entry, "dev.sigstore.bundle.predicateType"),
        Times.parse(annotation(entry, "org.opencontainers.image.created")).orElse(Instant.MIN),
        Times.parse(annotation(entry, END_OF_LIFE)));
  }

  private static String annotation(JsonNode entry, String key) {
    return Text.cut(Json.text(entry, "annotations", key), MAX_TEXT_BYTES);
  }

  /** One whose type is not told must be opened. */
  boolean mayBeSignatureFor(Trust trust) {
    if (type.equals(Envelope.Format.COSIGN_BUNDLE.mediaType())) {
      return trust.reads(Envelope.Format.COSIGN_BUNDLE)
          && Set.of("", CosignTrust.SIGNATURE_PREDICATE).contains(predicate);
    }
    return isNotation()
        ? trust.reads(Envelope.Format.NOTATION_COSE)
        : type.isEmpty() && endOfLife.isEmpty();
  }

  boolean isNotation() {
    return type.equals(NOTATION);
  }

  /** By the newest of the lifecycle annotations. */
  static Optional<Instant> endOfLifeIn(List<Attachment> listed) {
    return listed.stream()
        .filter(one -> one.endOfLife.isPresent() && Set.of("", LIFECYCLE).contains(one.type))
        .max(Comparator.comparing(Attachment::created))
        .flatMap(Attachment::endOfLife);
  }
}
