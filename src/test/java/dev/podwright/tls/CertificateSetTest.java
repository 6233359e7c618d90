package dev.podwright.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.pem.Pem;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateSetTest {
  private static final List<String> NAMES = List.of("podwright.ns.svc");
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private final CertificateSet first =
      CertificateSet.renew(Map.of(), NAMES, START, bundle -> false);

  private static CertificateSet renew(CertificateSet set, Instant now, boolean published) {
    return CertificateSet.renew(set.toSecret(), NAMES, now, bundle -> published);
  }

  private static Object signer(CertificateSet set) {
    return set.serving().certificate().getIssuerX500Principal();
  }

  @Test
  void nothingChangesUntilTwoThirdsOfItsLife() {
    assertThat(renew(first, START.plus(Duration.ofDays(59)), true).toSecret())
        .isEqualTo(first.toSecret());
    CertificateSet renewed = renew(first, START.plus(Duration.ofDays(61)), true);
    assertThat(renewed.caBundle()).isEqualTo(first.caBundle());
    assertThat(renewed.serving().certificate().getNotAfter())
        .isAfter(first.serving().certificate().getNotAfter());
  }

  @Test
  void aNewCaIsPublishedBesideTheOldBeforeItSigns() {
    Instant due = START.plus(Duration.ofDays(2434));
    CertificateSet before = renew(first, due.minus(Duration.ofDays(5)), true);
    CertificateSet overlapping = renew(before, due, true);
    assertThat(overlapping.authority().chain())
        .hasSize(2)
        .endsWith(first.authority().certificate());
    assertThat(overlapping.serving().chain()).isEqualTo(before.serving().chain());

    Instant later = due.plus(CertificateSet.OVERLAP).plusSeconds(1);
    assertThat(signer(renew(overlapping, later, false)))
        .as("while unpublished")
        .isEqualTo(signer(first));
    CertificateSet switched = renew(overlapping, later, true);
    assertThat(signer(switched))
        .isEqualTo(overlapping.authority().certificate().getSubjectX500Principal());
    assertThat(
            renew(switched, START.plus(Issuer.AUTHORITY_LIFE).plusSeconds(1), true)
                .authority()
                .chain())
        .containsExactly(switched.authority().certificate());
  }

  @ParameterizedTest
  @ValueSource(strings = {"ca.crt", "ca.key", "tls.crt", "tls.key"})
  void aDamagedEntryIsMended(String key) throws GeneralSecurityException {
    Map<String, String> secret = new HashMap<>(first.toSecret());
    secret.put(key, secret.get(key).substring(0, 100));
    CertificateSet mended =
        CertificateSet.renew(secret, NAMES, START.plusSeconds(1), bundle -> true);
    assertThat(renew(mended, START.plusSeconds(2), true).toSecret()).isEqualTo(mended.toSecret());
    assertThat(Pem.certificates(mended.caBundle()))
        .extracting(X509Certificate::getSubjectX500Principal)
        .contains(mended.serving().certificate().getIssuerX500Principal());
  }

  @Test
  void anotherServiceNameGetsANewCertificate() throws GeneralSecurityException {
    assertThat(
            CertificateSet.renew(first.toSecret(), List.of("other.svc"), START, bundle -> true)
                .serving()
                .certificate()
                .getSubjectAlternativeNames())
        .containsExactly(List.of(2, "other.svc"));
  }
}
