package dev.podwright.tls;

import dev.podwright.base.pem.Pem;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;

/** A certificate chain, with the key of its first certificate. */
public record Identity(List<X509Certificate> chain, PrivateKey key) {
  /** Refuses a key that is not the certificate's, as when only one of the two files is new. */
  public static Identity parse(String certificatePem, String keyPem)
      throws GeneralSecurityException {
    var identity = new Identity(Pem.certificates(certificatePem), Pem.privateKey(keyPem));
    if (!identity.keyFits()) {
      throw new GeneralSecurityException("the key does not belong to the certificate");
    }
    return identity;
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  private boolean keyFits() throws GeneralSecurityException {
    if (!key.getAlgorithm().equals(certificate().getPublicKey().getAlgorithm())) {
      return false;
    }
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    signature.update((byte) 1);
    byte[] signed = signature.sign();
    signature.initVerify(certificate().getPublicKey());
    signature.update((byte) 1);
    return signature.verify(signed);
  }

  @Override
  public String toString() {
    return "Identity[" + certificate().getSubjectX500Principal() + "]";
  }
}
