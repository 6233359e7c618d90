package dev.podwright.signature;

import static dev.podwright.signature.InvalidSignatureException.require;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.bouncycastle.cert.X509CertificateHolder;

/** What the Notary Project asks of the certificates in a chain, apart from their dates. */
final class CertificateRules {
  private static final String KEY_USAGE = "2.5.29.15";
  private static final String BASIC_CONSTRAINTS = "2.5.29.19";
  private static final int DIGITAL_SIGNATURE = 0;
  private static final int CERTIFICATE_SIGNING = 5;

  /** The key usages from here on are for encryption, key agreement, and certificate authorities. */
  private static final int FIRST_FORBIDDEN_USAGE = 2;

  /** Any purpose, TLS server, TLS client, e-mail and time stamping. */
  private static final Set<String> FORBIDDEN_PURPOSES =
      Set.of(
          "2.5.29.37.0",
          "1.3.6.1.5.5.7.3.1",
          "1.3.6.1.5.5.7.3.2",
          "1.3.6.1.5.5.7.3.4",
          "1.3.6.1.5.5.7.3.8");

  private CertificateRules() {}

  static X509Certificate read(byte[] der) throws GeneralSecurityException {
    // The JDK's own parser follows nested values until the stack overflows. This one has a limit.
    try {
      return (X509Certificate)
          CertificateFactory.getInstance("X.509")
              .generateCertificate(
                  new ByteArrayInputStream(new X509CertificateHolder(der).getEncoded()));
    } catch (IOException e) {
      throw new GeneralSecurityException(e);
    }
  }

  static void checkSigningChain(List<X509Certificate> chain) throws GeneralSecurityException {
    checkChain(chain, "its");
    for (X509Certificate certificate : chain) {
      require(
          isCritical(certificate, KEY_USAGE),
          "its chain has a certificate whose key usage is not marked as critical");
    }
    require(
        Collections.disjoint(
            requireNonNullElse(chain.get(0).getExtendedKeyUsage(), List.of()), FORBIDDEN_PURPOSES),
        "its certificate is meant for something other than signing code");
    X509Certificate last = chain.get(chain.size() - 1);
    require(issued(last, last), "its chain does not end in a root");
  }

  /**
   * The rules that hold for the signer's chain and for the timestamp authority's.
   *
   * @param whose names the chain's owner in a message
   */
  static void checkChain(List<X509Certificate> chain, String whose) {
    X509Certificate leaf = chain.get(0);
    require(
        leaf.getBasicConstraints() < 0
            && allows(leaf, DIGITAL_SIGNATURE)
            && IntStream.range(FIRST_FORBIDDEN_USAGE, leaf.getKeyUsage().length)
                .noneMatch(usage -> allows(leaf, usage)),
        whose + " certificate is not one for digital signatures alone");
    for (int i = 1; i < chain.size(); i++) {
      X509Certificate authority = chain.get(i);
      require(
          authority.getBasicConstraints() >= i - 1
              && isCritical(authority, BASIC_CONSTRAINTS)
              && allows(authority, CERTIFICATE_SIGNING),
          whose + " chain has a certificate that may not issue the ones below it");
      require(
          issued(authority, chain.get(i - 1)),
          whose + " chain has a certificate that the next one did not issue");
      require(
          !chain.get(i - 1).getSigAlgName().matches("(SHA1|MD).*"),
          whose + " chain has a certificate that is signed with SHA-1 or MD5");
    }
  }

  static boolean issued(X509Certificate authority, X509Certificate certificate) {
    if (!certificate.getIssuerX500Principal().equals(authority.getSubjectX500Principal())) {
      return false;
    }
    try {
      certificate.verify(authority.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static boolean allows(X509Certificate certificate, int usage) {
    boolean[] usages = certificate.getKeyUsage();
    return usages != null && usages[usage];
  }

  private static boolean isCritical(X509Certificate certificate, String extension) {
    return requireNonNullElse(certificate.getCriticalExtensionOIDs(), Set.of()).contains(extension);
  }
}
