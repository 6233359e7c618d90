package dev.podwright.signature;

import static dev.podwright.support.NotationSigner.EXPIRY;
import static dev.podwright.support.NotationSigner.SCHEME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.podwright.signature.Envelope.Format;
import dev.podwright.support.Authority;
import dev.podwright.support.Authority.Request;
import dev.podwright.support.NotationSigner;
import dev.podwright.support.OciArtifact;
import dev.podwright.support.Reviews;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class NotationTest {
  private static final SignedImage IMAGE =
      new SignedImage(Reviews.DIGEST, OciArtifact.MANIFEST, 528);
  private static final Instant NOW = Reviews.NOW;
  private static final Instant PAST = NOW.minus(Duration.ofDays(1));
  private static final Authority ROOT = NotationSigner.ROOT;
  private static final Authority TIME_ROOT = NotationSigner.TIMESTAMP_ROOT;
  private static final String SUBJECT = "CN=Builds,O=Acme\\, Inc.,ST=WA,C=US";
  private static final List<Format> FORMATS = List.of(Format.NOTATION_COSE, Format.NOTATION_JWS);

  static Trust trust(Authority root, List<Authority> timestampRoots, String subject) {
    return new Trust(
        Optional.of(
            new NotationTrust(
                List.of(root.certificate()),
                timestampRoots.stream().map(Authority::certificate).toList(),
                List.of(SignerName.parse(subject).orElseThrow()))),
        Optional.empty());
  }

  private static NotationSigner signer(Consumer<Request> leaf) {
    return new NotationSigner(ROOT.issue(new Request(SUBJECT).with(leaf)));
  }

  private static NotationSigner signer() {
    return signer(leaf -> {});
  }

  private static NotationSigner under(Consumer<Request> intermediate) {
    return new NotationSigner(
        ROOT.issue(new Request("CN=CA").asAuthority().with(intermediate))
            .issue(new Request(SUBJECT)));
  }

  /** Both encodings must come to the same. */
  private static Verification verify(NotationSigner signer, Trust trust) {
    List<Verification> results =
        FORMATS.stream()
            .map(format -> trust.verify(signer.sign(format, IMAGE), IMAGE, NOW))
            .toList();
    assertThat(results.get(1)).isEqualTo(results.get(0));
    return results.get(0);
  }

  private static Verification verify(NotationSigner signer) {
    return verify(signer, trust(ROOT, List.of(), SUBJECT));
  }

  @ParameterizedTest
  @CsvSource({"PS256,2048", "PS384,3072", "PS512,4096", "ES256,256", "ES384,384", "ES512,521"})
  void everyAlgorithmPasses(String algorithm, int bits) {
    KeyPair keys = bits > 1000 ? Authority.rsaKeys(bits) : Authority.ecKeys(bits);
    assertThat(verify(signer(leaf -> leaf.keys = keys).with(it -> it.algorithm = algorithm)))
        .isEqualTo(Verification.verified(Authority.FAR_OFF));
  }

  @Test
  void aSignatureLikeMcrsOutlivesItsCertificateOnlyByItsTimestamp() {
    NotationSigner mcr = NotationSigner.likeMcr();
    assertThat(verify(mcr, trust(ROOT, List.of(TIME_ROOT), NotationSigner.MCR_SUBJECT)))
        .isEqualTo(Verification.verified(Instant.MAX));
    assertThat(verify(mcr, trust(ROOT, List.of(), NotationSigner.MCR_SUBJECT)).detail())
        .startsWith(
            "its certificate expired at 2025-10-18T00:00:00Z, and the policy has no timestampRoots");
  }

  static Stream<Arguments> brokenRules() {
    Authority impostor = Authority.root(ROOT.certificate().getSubjectX500Principal().getName());
    Authority leaf = ROOT.issue(new Request("CN=Another signer"));
    return Stream.of(
        arguments("algorithm that does not fit", signer().with(it -> it.algorithm = "ES384")),
        arguments(
            "kind or size",
            signer(it -> it.keys = Authority.rsaKeys(1024)).with(it -> it.algorithm = "PS256")),
        arguments("does not match its content", signer().with(it -> it.chain = signer().chain)),
        arguments("not a Notation payload", signer().with(it -> it.contentType = "text/plain")),
        arguments(
            "signing scheme",
            signer().with(it -> it.headers.put(SCHEME, "notary.x509.signingAuthority"))),
        arguments(
            "no signing time", signer().with(it -> it.headers.remove(NotationSigner.SIGNING_TIME))),
        arguments("critical header", signer().with(it -> it.critical.add("com.example.must"))),
        arguments("as critical", signer().with(it -> it.critical.clear())),
        arguments("as critical", signer().with(it -> it.headers.put(EXPIRY, Authority.FAR_OFF))),
        arguments(
            "plug-in",
            signer().with(it -> it.headers.put("io.cncf.notary.verificationPlugin", "p"))),
        arguments("it expired at", expiring(PAST)),
        arguments("certificate expired", signer(it -> it.until = PAST)),
        arguments("certificate expired", under(it -> it.until = PAST)),
        arguments("not valid before", signer(it -> it.from = NOW.plusSeconds(1))),
        arguments("digital signatures alone", signer(it -> it.usage |= KeyUsage.keyEncipherment)),
        arguments("digital signatures alone", signer(it -> it.usage = KeyUsage.nonRepudiation)),
        arguments(
            "digital signatures alone", signer(it -> it.constraints = new BasicConstraints(true))),
        arguments("key usage is not marked", signer(it -> it.usageIsCritical = false)),
        arguments(
            "other than signing code", signer(it -> it.purpose = KeyPurposeId.id_kp_serverAuth)),
        arguments(
            "other than signing code", signer(it -> it.purpose = KeyPurposeId.anyExtendedKeyUsage)),
        arguments("SHA-1", signer(it -> it.hash = "SHA1")),
        arguments("may not issue", under(it -> it.usage = KeyUsage.digitalSignature)),
        arguments("may not issue", under(it -> it.constraints = null)),
        arguments("may not issue", new NotationSigner(leaf.issue(new Request(SUBJECT)))),
        arguments(
            "may not issue",
            new NotationSigner(
                ROOT.issue(
                        new Request("CN=A")
                            .asAuthority()
                            .with(it -> it.constraints = new BasicConstraints(0)))
                    .issue(new Request("CN=B").asAuthority())
                    .issue(new Request(SUBJECT)))),
        // The trusted root is public, so anyone can put it at the end of a chain.
        arguments(
            "did not issue",
            new NotationSigner(impostor.issue(new Request(SUBJECT)))
                .with(it -> it.chain = List.of(it.chain.get(0), ROOT.certificate()))),
        arguments(
            "did not issue",
            new NotationSigner(impostor.issue(new Request(SUBJECT)))
                .with(
                    it ->
                        it.chain =
                            List.of(it.chain.get(0), impostor.certificate(), ROOT.certificate()))),
        arguments("no certificate", signer().with(it -> it.chain = List.of())),
        arguments(
            "more than 10",
            signer().with(it -> it.chain = Collections.nCopies(11, it.chain.get(0)))));
  }

  private static NotationSigner expiring(Instant expiry) {
    return signer().with(it -> it.headers.put(EXPIRY, expiry)).with(it -> it.critical.add(EXPIRY));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("brokenRules")
  void aSignatureThatBreaksARuleIsInvalid(String why, NotationSigner signer) {
    assertThat(verify(signer))
        .extracting(Verification::result)
        .isEqualTo(Verification.Result.INVALID);
    assertThat(verify(signer).detail()).contains(why);
  }

  @Test
  void aResultStopsCountingWhenTheSignatureExpires() {
    Verification result = verify(expiring(NOW.plusSeconds(60)));
    assertThat(result.at(NOW.plusSeconds(59)).passed()).isTrue();
    assertThat(result.at(NOW.plusSeconds(60)).passed()).isFalse();
  }

  @Test
  void itMustNameTheImagesDigestSizeAndType() {
    for (SignedImage other :
        List.of(
            new SignedImage(Reviews.OTHER_DIGEST, IMAGE.mediaType(), IMAGE.size()),
            new SignedImage(IMAGE.digest(), "text/plain", IMAGE.size()),
            new SignedImage(IMAGE.digest(), IMAGE.mediaType(), 1))) {
      assertThat(
              trust(ROOT, List.of(), "*")
                  .verify(signer().sign(Format.NOTATION_COSE, other), IMAGE, NOW))
          .isEqualTo(Verification.invalid("it is for another image"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*|VERIFIED",
        "C=US, S=WA, O=Acme\\, Inc.|VERIFIED",
        "x509.subject: CN=Builds,C=US|VERIFIED",
        "CN=Build,C=US|WRONG_SIGNER",
        "CN=builds|WRONG_SIGNER",
        "CN=Builds,OU=Release|WRONG_SIGNER",
        "O=Acme|WRONG_SIGNER"
      })
  void eachAttributeOfASubjectMustBeTheSigners(String subject, Verification.Result expected) {
    assertThat(verify(signer(), trust(ROOT, List.of(), subject)).result()).isEqualTo(expected);
  }

  @Test
  void anotherRootOrASubjectThatOnlyContainsTheNameIsTheWrongSigner() {
    assertThat(verify(signer(), trust(TIME_ROOT, List.of(), "*")).detail())
        .endsWith("is not from the policy's roots");
    for (String subject : List.of("CN=Builds,CN=Mine", "CN=Mine\\,CN\\=Builds")) {
      assertThat(
              verify(signer(it -> it.subject = subject), trust(ROOT, List.of(), "CN=Builds"))
                  .result())
          .isEqualTo(Verification.Result.WRONG_SIGNER);
    }
  }

  @Test
  void aLoneCertificateIsItsOwnRoot() {
    Authority lone = Authority.selfSigned(new Request(SUBJECT));
    assertThat(verify(new NotationSigner(lone), trust(lone, List.of(), SUBJECT)).passed()).isTrue();
  }

  static Stream<Arguments> badTimestamps() {
    Authority good = TIME_ROOT.timestamper();
    Authority impostor =
        Authority.root(TIME_ROOT.certificate().getSubjectX500Principal().getName());
    Instant early = PAST.minusSeconds(60);
    Function<Authority, UnaryOperator<byte[]>> by =
        authority -> signature -> authority.timestamp(signature, early);
    Function<Instant, UnaryOperator<byte[]>> at =
        time -> signature -> good.timestamp(signature, time);
    UnaryOperator<byte[]> forged =
        signature -> new Authority(Authority.ecKeys(256), good.chain()).timestamp(signature, early);
    UnaryOperator<byte[]> borrowed = signature -> good.timestamp(new byte[] {1}, early);
    return Stream.of(
        arguments("has no timestamp", null),
        arguments("for another signature", borrowed),
        arguments("timestamp is not valid", forged),
        arguments("not from the policy's timestampRoots", by.apply(impostor.timestamper())),
        arguments("not from the policy's timestampRoots", by.apply(ROOT.timestamper())),
        arguments(
            "may not issue", by.apply(TIME_ROOT.issue(new Request("CN=Signer")).timestamper())),
        arguments(
            "timestamp is not valid",
            by.apply(
                TIME_ROOT
                    .issue(
                        new Request("CN=Old")
                            .asAuthority()
                            .with(it -> it.until = early.minusSeconds(1)))
                    .timestamper())),
        arguments("outside its certificate's validity", at.apply(NOW)),
        // Its accuracy takes it past the certificate's last second.
        arguments("outside its certificate's validity", at.apply(PAST)));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("badTimestamps")
  void aBadTimestampSavesNoSignature(String why, UnaryOperator<byte[]> timestamp) {
    NotationSigner signer = signer(leaf -> leaf.until = PAST).with(it -> it.timestamp = timestamp);
    assertThat(verify(signer, trust(ROOT, List.of(TIME_ROOT), SUBJECT)).detail()).contains(why);
  }
}
