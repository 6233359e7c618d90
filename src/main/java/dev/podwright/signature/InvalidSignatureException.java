package dev.podwright.signature;

/** A signature breaks a rule. The message is a clause that says which. */
final class InvalidSignatureException extends RuntimeException {
  InvalidSignatureException(String clause) {
    super(clause, null, false, false);
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new InvalidSignatureException(otherwise);
    }
  }
}
