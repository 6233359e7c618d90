package dev.podwright.signature;

import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.bouncycastle.asn1.x500.AttributeTypeAndValue;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x500.style.IETFUtils;

/** The attributes that the subject of a signing certificate must have. With none, any will do. */
public record SignerName(Map<String, Set<String>> attributes) {
  /** A Notation trust policy has this before each name. */
  private static final String PREFIX = "x509.subject:";

  /** Reads a name such as {@code CN=Signer,O=Acme,C=US}, or {@code *}. Empty for anything else. */
  public static Optional<SignerName> parse(String text) {
    String name = (text.startsWith(PREFIX) ? text.substring(PREFIX.length()) : text).strip();
    if (name.equals("*")) {
      return Optional.of(new SignerName(Map.of()));
    }
    try {
      // Windows writes the state as S.
      return Optional.of(of(new X500Name(name.replaceAll("(^|(?<!\\\\),) *S *=", "$1ST="))))
          .filter(parsed -> !parsed.attributes.isEmpty());
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  static SignerName of(X509Certificate certificate) {
    return of(X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded()));
  }

  private static SignerName of(X500Name name) {
    Map<String, Set<String>> attributes = new TreeMap<>();
    for (RDN part : name.getRDNs()) {
      for (AttributeTypeAndValue attribute : part.getTypesAndValues()) {
        attributes
            .computeIfAbsent(attribute.getType().getId(), type -> new TreeSet<>())
            .add(IETFUtils.valueToString(attribute.getValue()));
      }
    }
    return new SignerName(attributes);
  }

  /** Whether it is {@code *}, or says more than where the signer is. */
  public boolean namesSomeone() {
    return attributes.isEmpty()
        || attributes.containsKey(BCStyle.CN.getId())
        || attributes.containsKey(BCStyle.O.getId());
  }

  /** An attribute that the subject has twice must be named twice. */
  boolean matches(SignerName subject) {
    return subject.attributes.entrySet().containsAll(attributes.entrySet());
  }
}
