package dev.podwright.signature;

import static dev.podwright.signature.InvalidSignatureException.require;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Whose Notation signatures count.
 *
 * @param timestampRoots with any, a signature needs a timestamp, and is judged at that time
 */
public record NotationTrust(
    List<X509Certificate> roots, List<X509Certificate> timestampRoots, List<SignerName> subjects) {
  private static final String PAYLOAD_TYPE = "application/vnd.cncf.notary.payload.v1+json";
  private static final String PLAIN_SCHEME = "notary.x509";

  Verification verify(NotationEnvelope envelope, SignedImage image, Instant now)
      throws GeneralSecurityException {
    X509Certificate leaf = envelope.chain().get(0);
    require(
        NotationAlgorithm.of(leaf.getPublicKey()).verifies(envelope),
        "it does not match its content");
    if (envelope.chain().stream().noneMatch(roots::contains)) {
      return Verification.wrongSigner(
          "the certificate of " + subjectOf(leaf) + " is not from the policy's roots");
    }
    CertificateRules.checkSigningChain(envelope.chain());
    if (!acceptsSubject(SignerName.of(leaf))) {
      return Verification.wrongSigner(subjectOf(leaf) + " is not among the policy's subjects");
    }
    checkHeaders(envelope);
    checkTarget(Documents.json(envelope.payload()).path("targetArtifact"), image);
    Instant expiry = envelope.time(NotationEnvelope.EXPIRY).orElse(Instant.MAX);
    require(now.isBefore(expiry), "it expired at " + expiry);
    return Verification.verified(
        Collections.min(List.of(expiry, checkCertificateTimes(envelope, now))));
  }

  boolean acceptsSubject(SignerName subject) {
    return subjects.stream().anyMatch(wanted -> wanted.matches(subject));
  }

  private static void checkHeaders(NotationEnvelope envelope) {
    JsonNode headers = envelope.headers();
    require(envelope.contentType().equals(PAYLOAD_TYPE), "its content is not a Notation payload");
    require(
        Json.text(headers, NotationEnvelope.SCHEME).equals(PLAIN_SCHEME),
        "its signing scheme is not " + PLAIN_SCHEME + ", the only one that Podwright verifies");
    require(envelope.time(NotationEnvelope.SIGNING_TIME).isPresent(), "it has no signing time");
    require(!headers.has(NotationEnvelope.PLUGIN), "it needs a Notation plug-in to be verified");
    Set<String> mustBeCritical =
        headers.has(NotationEnvelope.EXPIRY)
            ? Set.of(NotationEnvelope.SCHEME, NotationEnvelope.EXPIRY)
            : Set.of(NotationEnvelope.SCHEME);
    require(
        mustBeCritical.containsAll(envelope.critical()),
        "it has a critical header that Podwright does not know");
    require(
        envelope.critical().containsAll(mustBeCritical),
        "it does not mark its scheme and its expiry as critical");
  }

  private static void checkTarget(JsonNode target, SignedImage image) {
    require(
        Json.text(target, "digest").equals(image.digest())
            && target.path("size").longValue(-1) == image.size()
            && (image.mediaType().isEmpty()
                || Json.text(target, "mediaType").equals(image.mediaType())),
        "it is for another image");
  }

  /** Returns until when the certificates keep the signature valid. */
  private Instant checkCertificateTimes(NotationEnvelope envelope, Instant now) {
    Instant from = Collections.max(times(envelope, X509Certificate::getNotBefore));
    Instant until = Collections.min(times(envelope, X509Certificate::getNotAfter));
    if (timestampRoots.isEmpty()) {
      require(!now.isBefore(from), "its certificate is not valid before " + from);
      require(
          !now.isAfter(until),
          "its certificate expired at "
              + until
              + ", and the policy has no timestampRoots to show that it was made earlier");
      return until;
    }
    require(envelope.timestamp().length > 0, "it has no timestamp, which the policy asks for");
    Timestamp made = Timestamp.verify(envelope.timestamp(), envelope.signature(), timestampRoots);
    require(
        made.liesWithin(from, until),
        "its timestamp, " + made.time() + ", lies outside its certificate's validity");
    return Instant.MAX;
  }

  private static List<Instant> times(
      NotationEnvelope envelope, Function<X509Certificate, Date> field) {
    return envelope.chain().stream().map(field).map(Date::toInstant).toList();
  }

  private static String subjectOf(X509Certificate certificate) {
    return Text.quote(certificate.getSubjectX500Principal().getName());
  }
}
