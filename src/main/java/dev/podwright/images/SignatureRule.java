package dev.podwright.images;

import dev.podwright.api.ImagePolicySpec;
import dev.podwright.base.pem.Pem;
import dev.podwright.base.text.Text;
import dev.podwright.image.ImagePattern;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.FieldChecks;
import dev.podwright.signature.CosignTrust;
import dev.podwright.signature.NotationTrust;
import dev.podwright.signature.SignerName;
import dev.podwright.signature.Trust;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/** One {@code verify} entry, ready to apply. */
record SignatureRule(List<ImagePattern> images, Trust trust, Optional<Source> source) {
  /** Signatures of the images under {@code from} may lie under {@code to}. */
  record Source(ImagePattern from, ImagePattern to) {}

  boolean appliesTo(ImageReference image) {
    return ImagePattern.firstMatch(images, image).isPresent();
  }

  /** The same digest in the other repository that may have its signatures. */
  Optional<ImageReference> sourceOf(ImageReference image) {
    return source
        .filter(other -> other.from().matches(image))
        .flatMap(other -> other.from().tryMove(image, other.to()))
        .filter(moved -> !moved.isOfSameRepository(image));
  }

  static Optional<SignatureRule> compile(
      ImagePolicySpec.Verify entry, String field, FieldChecks checks) {
    if (entry.notation() == null && entry.cosign() == null) {
      checks.problem(field, "names no signer. Give it notation, cosign, or both.");
    }
    return Optional.of(
        new SignatureRule(
            FieldChecks.each(
                entry.images(), field + ".images", (text, at) -> repositories(text, at, checks)),
            new Trust(
                Optional.ofNullable(entry.notation())
                    .map(notation -> notation(notation, field + ".notation", checks)),
                Optional.ofNullable(entry.cosign())
                    .map(cosign -> cosign(cosign, field + ".cosign", checks))),
            Optional.ofNullable(entry.signatureSource())
                .flatMap(source -> source(source, field + ".signatureSource", checks))));
  }

  static Optional<ImagePattern> repositories(String text, String field, FieldChecks checks) {
    Optional<ImagePattern> pattern = checks.imagePattern(text, field);
    if (pattern.filter(ImagePattern::namesVersion).isPresent()) {
      checks.problem(
          field,
          "cannot name a tag or a digest, since a pod can name the same image without it. Name the repository.");
    }
    return pattern;
  }

  private static Optional<Source> source(
      ImagePolicySpec.SignatureSource source, String field, FieldChecks checks) {
    Optional<ImagePattern> from = repositories(source.from(), field + ".from", checks);
    Optional<ImagePattern> to = repositories(source.to(), field + ".to", checks);
    to.ifPresent(place -> RewriteRule.rejectWildcard(place, field + ".to", checks));
    return from.flatMap(start -> to.map(place -> new Source(start, place)));
  }

  private static NotationTrust notation(
      ImagePolicySpec.Notation notation, String field, FieldChecks checks) {
    return new NotationTrust(
        certificates(notation.roots(), field + ".roots", checks),
        notation.timestampRoots() == null
            ? List.of()
            : certificates(notation.timestampRoots(), field + ".timestampRoots", checks),
        FieldChecks.each(
            notation.subjects(),
            field + ".subjects",
            (text, at) -> {
              Optional<SignerName> name = SignerName.parse(text);
              // Without quotes, YAML cuts a subject at its commas, and then C=US alone would do.
              if (name.filter(SignerName::namesSomeone).isEmpty()) {
                checks.problem(
                    at,
                    Text.quote(text)
                        + (name.isEmpty()
                            ? " is not a certificate's subject"
                            : " names neither a CN nor an O")
                        + ". Write it in quotes, as \"CN=Builds,O=Acme,C=US\".");
              }
              return name;
            }));
  }

  private static List<X509Certificate> certificates(String pem, String field, FieldChecks checks) {
    try {
      return Pem.certificates(pem);
    } catch (GeneralSecurityException e) {
      checks.problem(
          field,
          "cannot be read: "
              + e.getMessage()
              + ". Paste the certificates as a block, after a |. `openssl x509 -inform der` converts a .crt file that is not text.");
      return List.of();
    }
  }

  private static CosignTrust cosign(
      ImagePolicySpec.Cosign cosign, String field, FieldChecks checks) {
    return new CosignTrust(
        FieldChecks.each(
            cosign.publicKeys(), field + ".publicKeys", (pem, at) -> key(pem, at, checks)));
  }

  private static Optional<PublicKey> key(String pem, String field, FieldChecks checks) {
    String why = "it is neither an ECDSA nor an RSA key";
    try {
      PublicKey key = Pem.publicKey(pem);
      if (CosignTrust.supports(key)) {
        return Optional.of(key);
      }
    } catch (GeneralSecurityException e) {
      why = e.getMessage();
    }
    checks.problem(field, "cannot be used: " + why + ". Paste cosign.pub as a block, after a |.");
    return Optional.empty();
  }
}
