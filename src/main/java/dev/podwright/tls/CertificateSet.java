package dev.podwright.tls;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.pem.Pem;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Podwright's own certificates, as all replicas share them in one Secret.
 *
 * @param authority its chain is the whole CA bundle: the signing CA, then older ones that are valid
 */
public record CertificateSet(Identity authority, Identity serving) {
  /** How long API servers get to learn of a new CA before it signs the serving certificate. */
  static final Duration OVERLAP = Duration.ofMinutes(1);

  /**
   * The set that the Secret should hold now. It is the one that it does hold, unless something is
   * missing, damaged or two thirds through its life.
   *
   * @param isPublished whether the API server has been given this CA bundle
   */
  public static CertificateSet renew(
      Map<String, String> secret, List<String> names, Instant now, Predicate<String> isPublished) {
    List<X509Certificate> bundle = new ArrayList<>(validAuthorities(secret, now));
    Optional<Identity> kept =
        read(secret, "ca").filter(identity -> !needsRenewal(identity.certificate(), now));
    Identity signer = kept.orElseGet(() -> Issuer.authority(now));
    bundle.remove(signer.certificate());
    bundle.add(0, signer.certificate());
    var authority = new Identity(List.copyOf(bundle), signer.key());

    Instant signerIssued = signer.certificate().getNotBefore().toInstant().plus(Issuer.BACKDATING);
    boolean signerIsTrusted =
        now.isAfter(signerIssued.plus(OVERLAP)) && isPublished.test(Pem.of(bundle));
    Identity serving =
        read(secret, "tls")
            .filter(identity -> works(identity.certificate(), bundle, names, now))
            .filter(
                identity ->
                    !signerIsTrusted
                        || (Issuer.isSignedBy(identity.certificate(), signer.certificate())
                            && !needsRenewal(identity.certificate(), now)))
            .orElseGet(() -> Issuer.serving(authority, names, now));
    return new CertificateSet(authority, serving);
  }

  public String caBundle() {
    return Pem.of(authority.chain());
  }

  public Map<String, String> toSecret() {
    return Map.of(
        "ca.crt",
        caBundle(),
        "ca.key",
        Pem.of(authority.key()),
        "tls.crt",
        Pem.of(serving.chain()),
        "tls.key",
        Pem.of(serving.key()));
  }

  private static Optional<Identity> read(Map<String, String> secret, String prefix) {
    try {
      return Optional.of(
          Identity.parse(
              secret.getOrDefault(prefix + ".crt", ""), secret.getOrDefault(prefix + ".key", "")));
    } catch (GeneralSecurityException e) {
      return Optional.empty();
    }
  }

  private static List<X509Certificate> validAuthorities(Map<String, String> secret, Instant now) {
    try {
      return Pem.certificates(secret.getOrDefault("ca.crt", "")).stream()
          .filter(certificate -> !isExpired(certificate, now))
          .toList();
    } catch (GeneralSecurityException e) {
      return List.of();
    }
  }

  private static boolean works(
      X509Certificate certificate, List<X509Certificate> bundle, List<String> names, Instant now) {
    try {
      Collection<List<?>> alternatives =
          requireNonNullElse(certificate.getSubjectAlternativeNames(), List.of());
      return !isExpired(certificate, now)
          && alternatives.stream()
              .map(name -> String.valueOf(name.get(1)))
              .toList()
              .containsAll(names)
          && bundle.stream().anyMatch(authority -> Issuer.isSignedBy(certificate, authority));
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static boolean isExpired(X509Certificate certificate, Instant now) {
    return now.isAfter(certificate.getNotAfter().toInstant());
  }

  private static boolean needsRenewal(X509Certificate certificate, Instant now) {
    Instant end = certificate.getNotAfter().toInstant();
    return now.isAfter(
        end.minus(Duration.between(certificate.getNotBefore().toInstant(), end).dividedBy(3)));
  }
}
