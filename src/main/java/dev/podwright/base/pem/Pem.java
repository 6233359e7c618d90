package dev.podwright.base.pem;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;
import org.bouncycastle.util.io.pem.PemWriter;

/** Reads and writes PEM text with BouncyCastle. Its errors never quote the text. */
public final class Pem {
  private static final String CERTIFICATE = "CERTIFICATE";

  private Pem() {}

  /** At least one certificate. A file that is cut off is an error, not a shorter chain. */
  public static List<X509Certificate> certificates(String pem) throws GeneralSecurityException {
    List<X509Certificate> certificates = new ArrayList<>();
    try (var reader = new PemReader(normalized(pem))) {
      for (PemObject block = reader.readPemObject();
          block != null;
          block = reader.readPemObject()) {
        if (block.getType().equals(CERTIFICATE)) {
          certificates.add(
              (X509Certificate)
                  CertificateFactory.getInstance("X.509")
                      .generateCertificate(new ByteArrayInputStream(block.getContent())));
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new GeneralSecurityException("a certificate is cut off or damaged");
    }
    if (certificates.isEmpty()) {
      throw new GeneralSecurityException("there is no PEM certificate");
    }
    return certificates;
  }

  /** An RSA, EC or Ed25519 key, in PKCS#8 or in OpenSSL's traditional form. */
  public static PrivateKey privateKey(String pem) throws GeneralSecurityException {
    try (var parser = new PEMParser(normalized(pem))) {
      for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
        if ((item instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : item)
            instanceof PrivateKeyInfo key) {
          return converter().getPrivateKey(key);
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new GeneralSecurityException("the private key is damaged or cut off");
    }
    throw new GeneralSecurityException("there is no PEM private key without a password");
  }

  /** An EC or RSA key, as {@code cosign generate-key-pair} and OpenSSL write it. */
  public static PublicKey publicKey(String pem) throws GeneralSecurityException {
    try (var parser = new PEMParser(normalized(pem))) {
      if (parser.readObject() instanceof SubjectPublicKeyInfo key && parser.readObject() == null) {
        return converter().getPublicKey(key);
      }
    } catch (IOException | RuntimeException e) {
      throw new GeneralSecurityException("it is no public key, or is damaged or cut off");
    }
    throw new GeneralSecurityException("it is not one PEM public key");
  }

  /** By default it asks for "ECDSA", a name that only BouncyCastle's own provider knows. */
  private static JcaPEMKeyConverter converter() {
    return new JcaPEMKeyConverter().setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC");
  }

  /** Puts each BEGIN at the start of a line, after a byte order mark or files joined with cat. */
  private static StringReader normalized(String pem) {
    return new StringReader(pem.replace("-----BEGIN ", "\n-----BEGIN "));
  }

  public static String of(List<X509Certificate> certificates) {
    var text = new StringBuilder();
    try {
      for (X509Certificate certificate : certificates) {
        text.append(write(CERTIFICATE, certificate.getEncoded()));
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    return text.toString();
  }

  /** As PKCS#8. */
  public static String of(PrivateKey key) {
    return write("PRIVATE KEY", key.getEncoded());
  }

  private static String write(String type, byte[] content) {
    var text = new StringWriter();
    try (var writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
