package dev.podwright.signature;

import static dev.podwright.signature.InvalidSignatureException.require;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cms.CMSException;
import org.bouncycastle.cms.CMSSignedData;
import org.bouncycastle.cms.jcajce.JcaSimpleSignerInfoVerifierBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.tsp.GenTimeAccuracy;
import org.bouncycastle.tsp.TSPAlgorithms;
import org.bouncycastle.tsp.TSPException;
import org.bouncycastle.tsp.TimeStampToken;
import org.bouncycastle.tsp.TimeStampTokenInfo;

/** When an RFC 3161 authority saw a signature, give or take {@code accuracy}. */
record Timestamp(Instant time, Duration accuracy) {
  private static final int MAX_CERTIFICATES = 10;

  /** RFC 3628's policy, under which a token that states no accuracy is good to one second. */
  private static final String BASELINE_POLICY = "0.4.0.2023.1.1";

  private static final Map<ASN1ObjectIdentifier, String> HASHES =
      Map.of(
          TSPAlgorithms.SHA256, "SHA-256",
          TSPAlgorithms.SHA384, "SHA-384",
          TSPAlgorithms.SHA512, "SHA-512");

  static Timestamp verify(byte[] encoded, byte[] signature, List<X509Certificate> roots) {
    try {
      var token = new TimeStampToken(new CMSSignedData(encoded));
      TimeStampTokenInfo info = token.getTimeStampInfo();
      String hash = HASHES.get(info.getMessageImprintAlgOID());
      require(
          hash != null
              && MessageDigest.isEqual(
                  MessageDigest.getInstance(hash).digest(signature),
                  info.getMessageImprintDigest()),
          "its timestamp is for another signature");
      require(
          token.getSignedAttributes().get(PKCSObjectIdentifiers.id_aa_signingCertificateV2) != null,
          "its timestamp does not name its certificate by a strong hash");
      List<X509Certificate> chain = chainOf(token, roots);
      CertificateRules.checkChain(chain, "its timestamp's");
      for (X509Certificate certificate : chain) {
        certificate.checkValidity(info.getGenTime());
      }
      // This also sees that the certificate is for time stamping alone.
      token.validate(new JcaSimpleSignerInfoVerifierBuilder().build(chain.get(0)));
      return new Timestamp(info.getGenTime().toInstant(), accuracyOf(info));
    } catch (CMSException
        | TSPException
        | IOException
        | GeneralSecurityException
        | OperatorCreationException e) {
      throw new InvalidSignatureException("its timestamp is not valid");
    }
  }

  /** From the authority's certificate to one of the roots, through those that the token holds. */
  private static List<X509Certificate> chainOf(TimeStampToken token, List<X509Certificate> roots)
      throws GeneralSecurityException, IOException {
    Collection<X509CertificateHolder> held = token.getCertificates().getMatches(null);
    require(
        held.size() <= MAX_CERTIFICATES,
        "its timestamp has more than " + MAX_CERTIFICATES + " certificates");
    List<X509Certificate> chain = new ArrayList<>();
    List<X509Certificate> others = new ArrayList<>(roots);
    for (X509CertificateHolder holder : held) {
      (chain.isEmpty() && token.getSID().match(holder) ? chain : others)
          .add(CertificateRules.read(holder.getEncoded()));
    }
    require(!chain.isEmpty(), "its timestamp lacks its certificate");
    while (!roots.contains(chain.get(chain.size() - 1))) {
      X509Certificate last = chain.get(chain.size() - 1);
      X509Certificate issuer =
          others.stream()
              .filter(other -> CertificateRules.issued(other, last))
              .findFirst()
              .orElseThrow(
                  () ->
                      new InvalidSignatureException(
                          "its timestamp is not from the policy's timestampRoots"));
      others.remove(issuer);
      chain.add(issuer);
    }
    return chain;
  }

  private static Duration accuracyOf(TimeStampTokenInfo info) {
    GenTimeAccuracy stated = info.getGenTimeAccuracy();
    if (stated == null) {
      return Duration.ofSeconds(info.getPolicy().getId().equals(BASELINE_POLICY) ? 1 : 0);
    }
    return Duration.ofSeconds(stated.getSeconds())
        .plusMillis(stated.getMillis())
        .plus(stated.getMicros(), ChronoUnit.MICROS);
  }

  boolean liesWithin(Instant from, Instant until) {
    return !time.minus(accuracy).isBefore(from) && !time.plus(accuracy).isAfter(until);
  }
}
