package dev.podwright.signature;

import static dev.podwright.signature.InvalidSignatureException.require;

import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.util.Set;

/** Notation's algorithms. The key decides which one is used, and the header must agree. */
enum NotationAlgorithm {
  PS256(-37, 2048, 256),
  PS384(-38, 3072, 384),
  PS512(-39, 4096, 512),
  ES256(-7, 256, 256),
  ES384(-35, 384, 384),
  ES512(-36, 521, 512);

  private final int coseNumber;
  private final int keyBits;
  private final int hashBits;

  NotationAlgorithm(int coseNumber, int keyBits, int hashBits) {
    this.coseNumber = coseNumber;
    this.keyBits = keyBits;
    this.hashBits = hashBits;
  }

  static NotationAlgorithm of(PublicKey key) {
    for (NotationAlgorithm algorithm : values()) {
      if (algorithm.isRsa()
          ? key instanceof RSAPublicKey rsa && rsa.getModulus().bitLength() == algorithm.keyBits
          : key instanceof ECPublicKey ec
              && ec.getParams().getOrder().bitLength() == algorithm.keyBits) {
        return algorithm;
      }
    }
    throw new InvalidSignatureException(
        "its key is of a kind or size that Notation does not allow");
  }

  private boolean isRsa() {
    return name().startsWith("PS");
  }

  boolean verifies(NotationEnvelope envelope) throws GeneralSecurityException {
    require(
        Set.of(name(), Integer.toString(coseNumber)).contains(envelope.algorithm()),
        "it names an algorithm that does not fit its key");
    Signature verifier;
    if (isRsa()) {
      String hash = "SHA-" + hashBits;
      verifier = Signature.getInstance("RSASSA-PSS");
      verifier.setParameter(
          new PSSParameterSpec(hash, "MGF1", new MGF1ParameterSpec(hash), hashBits / 8, 1));
    } else {
      verifier = Signature.getInstance("SHA" + hashBits + "withECDSAinP1363Format");
    }
    verifier.initVerify(envelope.chain().get(0).getPublicKey());
    verifier.update(envelope.signed());
    return verifier.verify(envelope.signature());
  }
}
