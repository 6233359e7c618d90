package dev.podwright.signature;

import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.notFound;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathMatching;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.podwright.base.json.Json;
import dev.podwright.engine.ImageQuery;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Needs;
import dev.podwright.support.Reviews;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cms.CMSSignedData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The Notary Project's own test vectors. */
class NotaryVectorsTest {
  private static final Instant WHEN_MADE = Instant.parse("2025-01-01T00:00:00Z");

  private final Path vectors = Needs.corpus().resolve("signatures");

  private X509Certificate certificate(String file) throws Exception {
    try (InputStream in = Files.newInputStream(vectors.resolve(file))) {
      return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
    }
  }

  private static Trust trust(X509Certificate root, List<X509Certificate> timestampRoots) {
    return new Trust(
        Optional.of(
            new NotationTrust(
                List.of(root), timestampRoots, List.of(SignerName.parse("*").orElseThrow()))),
        Optional.empty());
  }

  private static NotationEnvelope read(Envelope envelope) throws GeneralSecurityException {
    return envelope.format() == Envelope.Format.NOTATION_JWS
        ? NotationEnvelope.ofJws(envelope.bytes())
        : NotationEnvelope.ofCose(envelope.bytes());
  }

  /** These come without their images and their signers' roots, so those are taken from them. */
  private static Verification verifyAsItsOwn(
      Envelope envelope, List<X509Certificate> timestampRoots, Instant now)
      throws GeneralSecurityException {
    NotationEnvelope read = read(envelope);
    JsonNode target = Documents.json(read.payload()).path("targetArtifact");
    return trust(read.chain().get(read.chain().size() - 1), timestampRoots)
        .verify(
            envelope,
            new SignedImage(
                Json.text(target, "digest"),
                Json.text(target, "mediaType"),
                target.path("size").longValue()),
            now);
  }

  @ParameterizedTest
  @CsvSource({
    "coseWithTimestamp, globalsignRoot.cer, ''",
    "jwsWithTimestamp, globalsignRoot.cer, ''",
    "coseExpiredWithTimestamp, globalsignRoot.cer, ''",
    "jwsExpiredWithTimestamp, globalsignRoot.cer, ''",
    "coseExpiredWithTimestamp, DigiCertTSARootSHA384.cer, its timestamp is not from",
    "coseExpiredWithTimestamp, , its certificate expired",
    "timestampAfterNotAfter, globalsignRoot.cer, lies outside",
    "timestampBeforeNotBefore, globalsignRoot.cer, lies outside",
    "withoutTimestamp, globalsignRoot.cer, it has no timestamp"
  })
  void envelopes(String name, String timestampRoot, String why) throws Exception {
    byte[] bytes = Files.readAllBytes(vectors.resolve("envelopes/" + name + ".sig"));
    Verification result =
        verifyAsItsOwn(
            new Envelope(
                bytes[0] == '{' ? Envelope.Format.NOTATION_JWS : Envelope.Format.NOTATION_COSE,
                bytes,
                ""),
            timestampRoot == null ? List.of() : List.of(certificate(timestampRoot)),
            Reviews.NOW);
    assertThat(result.detail()).contains(why);
    assertThat(result.passed()).isEqualTo(why.isEmpty());
  }

  /** Each layout is served as a registry without the referrers API would serve it. */
  @ParameterizedTest
  @CsvSource({
    "e2e, UNSIGNED, ''",
    "e2e-valid-signature, VERIFIED, ''",
    "e2e-expired-signature, INVALID, it expired at",
    "e2e-invalid-signature, INVALID, it is damaged"
  })
  void layouts(String name, Verification.Result expected, String why) throws Exception {
    Path layout = vectors.resolve("layouts").resolve(name);
    Vertx vertx = Vertx.vertx();
    try (var registry = new FakeRegistry();
        Stream<Path> blobs = Files.list(layout.resolve("blobs/sha256"))) {
      for (Path blob : blobs.toList()) {
        registry.stubFor(
            get(urlPathMatching("/v2/x/[a-z]+s/sha256:" + blob.getFileName()))
                .willReturn(ok().withBody(Files.readAllBytes(blob))));
      }
      registry.stubFor(get(urlPathMatching(".*/referrers/.*")).willReturn(notFound()));
      String image = "";
      for (JsonNode entry : Json.MAPPER.readTree(layout.resolve("index.json")).path("manifests")) {
        String tag = Json.text(entry, "annotations", "org.opencontainers.image.ref.name");
        String digest = Json.text(entry, "digest");
        if (tag.startsWith("sha256-")) {
          registry.serveManifest(
              "x", tag, Files.readString(layout.resolve("blobs/" + digest.replace(':', '/'))));
        } else if (!tag.isEmpty()) {
          image = digest;
        }
      }
      var client =
          new RegistryClient(
              vertx,
              host ->
                  new RegistryRoute(Optional.of(URI.create(registry.url())), "", Optional::empty),
              new SimpleMeterRegistry());
      ImageReference at = ImageReference.parse("a.test/x@" + image);
      Verification result =
          client
              .ask(
                  ImageQuery.signaturesOf(at, trust(certificate("e2e.crt"), List.of())),
                  at,
                  any -> List.of())
              .join()
              .found()
              .orElseThrow();
      assertThat(result.result()).isEqualTo(expected);
      assertThat(result.detail()).contains(why);
    } finally {
      vertx.close();
    }
  }

  private Envelope envelopeIn(String layout, String digest) throws IOException {
    return new Envelope(
        Envelope.Format.NOTATION_JWS,
        Files.readAllBytes(vectors.resolve("layouts/" + layout + "/blobs/sha256/" + digest)),
        "");
  }

  /** The vectors lack its root, so the authority below that, which the token holds, stands in. */
  @Test
  void aRealTokenFromMicrosoftsAuthorityPasses() throws Exception {
    Envelope envelope =
        envelopeIn(
            "e2e-with-timestamped-signature",
            "603ff134e97a79cd7a15560b76137c2c4a10451daab11327a7c6f86dac250fee");
    List<X509Certificate> top = new ArrayList<>();
    for (X509CertificateHolder held :
        new CMSSignedData(read(envelope).timestamp()).getCertificates().getMatches(null)) {
      if (held.getSubject().toString().contains(" CA 2020")) {
        top.add(CertificateRules.read(held.getEncoded()));
      }
    }
    assertThat(verifyAsItsOwn(envelope, top, WHEN_MADE).detail()).isEmpty();
    assertThat(verifyAsItsOwn(envelope, top, Reviews.NOW).detail())
        .startsWith("it expired at 2025-01-21");
  }

  @Test
  void aBadTokenFails() throws Exception {
    Envelope envelope =
        envelopeIn(
            "e2e-with-invalid-timestamped-signature",
            "8d2e70ffc2af68b7f2df6f30dfefcb7bcda1db5f9ac2566fc8c6c2248c8d4c5f");
    assertThat(
            verifyAsItsOwn(envelope, List.of(certificate("globalsignRoot.cer")), WHEN_MADE)
                .result())
        .isEqualTo(Verification.Result.INVALID);
  }

  /** Each is over the text "notation". */
  @ParameterizedTest
  @CsvSource({
    "TimeStampToken, true",
    "TimeStampTokenWithInvalidTSTInfo, false",
    "TimeStampTokenWithInvalideContentType, false",
    "TimeStampTokenWithoutCertificate, false"
  })
  void tokens(String name, boolean good) throws Exception {
    byte[] token = Files.readAllBytes(vectors.resolve("timestamp-tokens/" + name + ".p7s"));
    List<X509Certificate> roots = List.of(certificate("globalsignRoot.cer"));
    assertThat(
            catchThrowable(() -> Timestamp.verify(token, "notation".getBytes(UTF_8), roots))
                == null)
        .isEqualTo(good);
  }
}
