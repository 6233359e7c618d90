package dev.podwright.support;

import dev.podwright.base.pem.Pem;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.jcajce.JcaCertStore;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.cms.jcajce.JcaSimpleSignerInfoGeneratorBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.operator.jcajce.JcaDigestCalculatorProviderBuilder;
import org.bouncycastle.tsp.TSPAlgorithms;
import org.bouncycastle.tsp.TSPException;
import org.bouncycastle.tsp.TimeStampRequestGenerator;
import org.bouncycastle.tsp.TimeStampTokenGenerator;

/** A certificate with its key and its chain, which can issue further ones. */
public record Authority(KeyPair keys, List<X509Certificate> chain) {
  public static final Instant LONG_AGO = Instant.parse("2020-01-01T00:00:00Z");
  public static final Instant FAR_OFF = Instant.parse("2090-01-01T00:00:00Z");

  private static final Map<Integer, KeyPair> RSA_KEYS = new ConcurrentHashMap<>();
  private static final AtomicLong SERIAL = new AtomicLong();

  /** What a certificate will say. The defaults are a code signer's, which a test may spoil. */
  public static final class Request {
    public String subject;
    public KeyPair keys = ecKeys(256);
    public Instant from = LONG_AGO;
    public Instant until = FAR_OFF;
    public int usage = KeyUsage.digitalSignature;
    public boolean usageIsCritical = true;
    public KeyPurposeId purpose = KeyPurposeId.id_kp_codeSigning;
    public BasicConstraints constraints;
    public String hash = "SHA256";

    public Request(String subject) {
      this.subject = subject;
    }

    public Request with(Consumer<Request> change) {
      change.accept(this);
      return this;
    }

    public Request asAuthority() {
      usage = KeyUsage.keyCertSign;
      purpose = null;
      constraints = new BasicConstraints(true);
      return this;
    }
  }

  public static Authority root(String subject) {
    return selfSigned(new Request(subject).asAuthority());
  }

  public static Authority selfSigned(Request request) {
    return new Authority(request.keys, List.of()).issue(request);
  }

  public Authority issue(Request request) {
    try {
      var subject = new X500Principal(request.subject);
      var builder =
          new JcaX509v3CertificateBuilder(
              chain.isEmpty() ? subject : certificate().getSubjectX500Principal(),
              BigInteger.valueOf(SERIAL.incrementAndGet()),
              Date.from(request.from),
              Date.from(request.until),
              subject,
              request.keys.getPublic());
      builder.addExtension(
          Extension.keyUsage, request.usageIsCritical, new KeyUsage(request.usage));
      if (request.purpose != null) {
        builder.addExtension(
            Extension.extendedKeyUsage, true, new ExtendedKeyUsage(request.purpose));
      }
      if (request.constraints != null) {
        builder.addExtension(Extension.basicConstraints, true, request.constraints);
      }
      X509Certificate issued =
          new JcaX509CertificateConverter()
              .getCertificate(
                  builder.build(
                      new JcaContentSignerBuilder(algorithm(request.hash))
                          .build(keys.getPrivate())));
      return new Authority(request.keys, Stream.concat(Stream.of(issued), chain.stream()).toList());
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException(e);
    }
  }

  public Authority timestamper() {
    return issue(new Request("CN=Time").with(it -> it.purpose = KeyPurposeId.id_kp_timeStamping));
  }

  /** An RFC 3161 token for these bytes, good to half a second. */
  public byte[] timestamp(byte[] bytes, Instant time) {
    try {
      var generator =
          new TimeStampTokenGenerator(
              new JcaSimpleSignerInfoGeneratorBuilder()
                  .build(algorithm("SHA256"), keys.getPrivate(), certificate()),
              new JcaDigestCalculatorProviderBuilder()
                  .build()
                  .get(new AlgorithmIdentifier(TSPAlgorithms.SHA256)),
              new ASN1ObjectIdentifier("1.2.3"));
      generator.setAccuracyMillis(500);
      // As Microsoft's does, it leaves out the root.
      generator.addCertificates(new JcaCertStore(chain.subList(0, chain.size() - 1)));
      var requests = new TimeStampRequestGenerator();
      requests.setCertReq(true);
      return generator
          .generate(
              requests.generate(
                  TSPAlgorithms.SHA384, MessageDigest.getInstance("SHA-384").digest(bytes)),
              BigInteger.ONE,
              Date.from(time))
          .getEncoded();
    } catch (GeneralSecurityException | IOException | OperatorCreationException | TSPException e) {
      throw new IllegalStateException(e);
    }
  }

  private String algorithm(String hash) {
    return hash + (keys.getPublic() instanceof RSAPublicKey ? "withRSA" : "withECDSA");
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  public String pem() {
    return Pem.of(List.of(certificate()));
  }

  public static KeyPair ecKeys(int bits) {
    return generate("EC", bits, new SecureRandom());
  }

  /** They are slow to make, so all tests share one of each size, from a seed that finds it soon. */
  public static KeyPair rsaKeys(int bits) {
    return RSA_KEYS.computeIfAbsent(bits, size -> generate("RSA", size, seeded(8)));
  }

  private static SecureRandom seeded(long seed) {
    try {
      SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
      random.setSeed(seed);
      return random;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static KeyPair generate(String kind, int bits, SecureRandom random) {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance(kind);
      generator.initialize(bits, random);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static String pem(PublicKey key) {
    return "-----BEGIN PUBLIC KEY-----\n"
        + Base64.getMimeEncoder().encodeToString(key.getEncoded())
        + "\n-----END PUBLIC KEY-----\n";
  }
}
