package dev.podwright.signature;

import dev.podwright.base.pem.Pem;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/** The signers of one {@code verify} entry. A signature by any of them will do. */
public final class Trust {
  private final Optional<NotationTrust> notation;
  private final Optional<CosignTrust> cosign;

  /** Each look-up of a signature hashes it, and certificates are long. */
  private final int hash;

  public Trust(Optional<NotationTrust> notation, Optional<CosignTrust> cosign) {
    this.notation = notation;
    this.cosign = cosign;
    this.hash = Objects.hash(notation, cosign);
  }

  /** Whether signatures in this format can count, and so are worth fetching. */
  public boolean reads(Envelope.Format format) {
    return (format.isNotation() ? notation : cosign).isPresent();
  }

  /** The tools whose signatures count, for a message. */
  public String tools() {
    return notation.isEmpty() ? "cosign" : cosign.isEmpty() ? "Notation" : "Notation or cosign";
  }

  /** Never throws: whatever cannot be read is not valid. */
  public Verification verify(Envelope envelope, SignedImage image, Instant now) {
    if (!reads(envelope.format())) {
      return Verification.UNSIGNED;
    }
    try {
      return switch (envelope.format()) {
        case NOTATION_COSE ->
            notation.orElseThrow().verify(NotationEnvelope.ofCose(envelope.bytes()), image, now);
        case NOTATION_JWS ->
            notation.orElseThrow().verify(NotationEnvelope.ofJws(envelope.bytes()), image, now);
        case COSIGN_BUNDLE -> cosign.orElseThrow().verifyBundle(envelope, image);
        case COSIGN_TAG -> cosign.orElseThrow().verifyDetached(envelope, image);
      };
    } catch (InvalidSignatureException e) {
      return Verification.invalid(String.valueOf(e.getMessage()));
    } catch (GeneralSecurityException | RuntimeException e) {
      // The parsers throw many kinds of exception, and their messages may quote the registry.
      return Verification.invalid("it is damaged");
    }
  }

  /**
   * For policy tests, which say who signed an image in place of showing a signature.
   *
   * @param signer a certificate's subject, or a public key in PEM
   */
  public boolean accepts(String signer) {
    try {
      PublicKey key = Pem.publicKey(signer);
      return cosign.filter(trusted -> trusted.keys().contains(key)).isPresent();
    } catch (GeneralSecurityException e) {
      return notation
          .flatMap(trusted -> SignerName.parse(signer).filter(trusted::acceptsSubject))
          .isPresent();
    }
  }

  @Override
  public boolean equals(Object other) {
    return this == other
        || (other instanceof Trust trust
            && notation.equals(trust.notation)
            && cosign.equals(trust.cosign));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
