package dev.podwright.signature;

import java.time.Instant;

/**
 * What the signatures of an image came to.
 *
 * @param detail for a signature that does not pass, a clause that says why
 * @param validUntil for one that passes, when it stops doing so
 */
public record Verification(Result result, String detail, Instant validUntil) {
  public static final Verification UNSIGNED = new Verification(Result.UNSIGNED, "", Instant.MAX);

  /** Of several signatures, the one that comes first here speaks for the image. */
  public enum Result {
    VERIFIED,
    /** It is damaged, has expired, or is for another image. */
    INVALID,
    WRONG_SIGNER,
    UNSIGNED
  }

  public static Verification verified(Instant until) {
    return new Verification(Result.VERIFIED, "", until);
  }

  public static Verification invalid(String why) {
    return new Verification(Result.INVALID, why, Instant.MAX);
  }

  public static Verification wrongSigner(String why) {
    return new Verification(Result.WRONG_SIGNER, why, Instant.MAX);
  }

  public boolean passed() {
    return result == Result.VERIFIED;
  }

  /** A result may be kept for longer than the signature lasts. */
  public Verification at(Instant now) {
    return now.isBefore(validUntil)
        ? this
        : invalid("it, or its certificate, expired at " + validUntil);
  }

  /** Whichever of the two speaks for an image that has both signatures. */
  public Verification or(Verification other) {
    return result.compareTo(other.result) <= 0 ? this : other;
  }
}
