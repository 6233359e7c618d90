package dev.podwright.tls;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/** Issues P-256 certificates. */
public final class Issuer {
  public static final Duration AUTHORITY_LIFE = Duration.ofDays(3650);
  public static final Duration SERVING_LIFE = Duration.ofDays(90);

  /** Certificates start this much in the past, for an API server whose clock is behind. */
  static final Duration BACKDATING = Duration.ofHours(1);

  private static final SecureRandom RANDOM = new SecureRandom();

  private Issuer() {}

  public static Identity authority(Instant now) {
    return issue("podwright-ca-" + now.getEpochSecond(), null, List.of(), now, AUTHORITY_LIFE);
  }

  /** A certificate for these host names and IP addresses. */
  public static Identity serving(Identity authority, List<String> names, Instant now) {
    return issue("podwright", authority, names, now, SERVING_LIFE);
  }

  public static boolean isSignedBy(X509Certificate certificate, X509Certificate authority) {
    try {
      certificate.verify(authority.getPublicKey());
      return true;
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static Identity issue(
      String commonName,
      @Nullable Identity authority,
      List<String> names,
      Instant now,
      Duration life) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair keys = generator.generateKeyPair();
      var subject = new X500Principal("CN=" + commonName);
      var extensions = new JcaX509ExtensionUtils();
      X509v3CertificateBuilder builder =
          new JcaX509v3CertificateBuilder(
                  authority == null ? subject : authority.certificate().getSubjectX500Principal(),
                  new BigInteger(127, RANDOM),
                  Date.from(now.minus(BACKDATING)),
                  Date.from(now.plus(life)),
                  subject,
                  keys.getPublic())
              .addExtension(
                  Extension.basicConstraints, true, new BasicConstraints(authority == null))
              .addExtension(
                  Extension.keyUsage,
                  true,
                  new KeyUsage(
                      authority == null ? KeyUsage.keyCertSign : KeyUsage.digitalSignature))
              .addExtension(
                  Extension.subjectKeyIdentifier,
                  false,
                  extensions.createSubjectKeyIdentifier(keys.getPublic()));
      if (authority != null) {
        GeneralName[] alternatives =
            names.stream()
                .map(
                    name ->
                        new GeneralName(
                            IPAddress.isValid(name) ? GeneralName.iPAddress : GeneralName.dNSName,
                            name))
                .toArray(GeneralName[]::new);
        builder
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(alternatives))
            .addExtension(
                Extension.extendedKeyUsage,
                false,
                new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
            .addExtension(
                Extension.authorityKeyIdentifier,
                false,
                extensions.createAuthorityKeyIdentifier(authority.certificate().getPublicKey()));
      }
      PrivateKey signer = authority == null ? keys.getPrivate() : authority.key();
      var signing =
          new JcaContentSignerBuilder(
                  signer.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA")
              .build(signer);
      return new Identity(
          List.of(new JcaX509CertificateConverter().getCertificate(builder.build(signing))),
          keys.getPrivate());
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("cannot issue a certificate", e);
    }
  }
}
