package dev.podwright.signature;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.support.CosignSigner;
import dev.podwright.support.Damage;
import dev.podwright.support.NotationSigner;
import dev.podwright.support.OciArtifact;
import dev.podwright.support.Reviews;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

/** Whatever a registry sends, the readers neither throw nor let an edit pass for another image. */
class EnvelopeFuzzTest {
  private static final int ROUNDS = 600;
  private static final SignedImage IMAGE =
      new SignedImage(Reviews.DIGEST, OciArtifact.MANIFEST, 528);

  /** One digit away, so that a single edit can turn the one into the other. */
  private static final SignedImage OTHER =
      new SignedImage(Reviews.DIGEST.replaceFirst("b$", "c"), IMAGE.mediaType(), IMAGE.size());

  private final CosignSigner cosign = new CosignSigner();
  private final NotationSigner notation = NotationSigner.likeMcr();
  private final Trust notationTrust =
      NotationTest.trust(NotationSigner.ROOT, List.of(NotationSigner.TIMESTAMP_ROOT), "*");

  private Envelope good(Envelope.Format format) {
    return switch (format) {
      case NOTATION_COSE, NOTATION_JWS -> notation.sign(format, IMAGE);
      case COSIGN_TAG -> cosign.detached(IMAGE.digest());
      case COSIGN_BUNDLE -> cosign.bundle(IMAGE.digest(), CosignTrust.SIGNATURE_PREDICATE);
    };
  }

  private Verification verify(Envelope like, byte[] bytes, SignedImage image) {
    return (like.format().isNotation() ? notationTrust : cosign.trust())
        .verify(new Envelope(like.format(), bytes, like.detached()), image, Reviews.NOW);
  }

  @ParameterizedTest
  @EnumSource(Envelope.Format.class)
  void damagedEnvelopes(Envelope.Format format) {
    Envelope good = good(format);
    assertThat(verify(good, good.bytes(), IMAGE).passed()).isTrue();
    var random = new Random(17);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] bytes =
          round % 4 == 0 && format != Envelope.Format.NOTATION_COSE
              ? Json.bytes(Damage.tree((ObjectNode) Json.MAPPER.readTree(good.bytes()), random))
              : damage(good.bytes(), random);
      assertThat(verify(good, bytes, OTHER).passed()).as("round " + round).isFalse();
      refused += verify(good, bytes, IMAGE).passed() ? 0 : 1;
    }
    // Some edits fall on what no signature covers.
    assertThat(refused).isGreaterThan(ROUNDS * 8 / 10);
  }

  private static byte[] damage(byte[] good, Random random) {
    byte[] bytes = good.clone();
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(4)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      case 2 -> Arrays.fill(bytes, at, Math.min(bytes.length, at + 9), (byte) random.nextInt(256));
      default -> System.arraycopy(good, 0, bytes, at, random.nextInt(bytes.length - at));
    }
    return bytes;
  }

  /** Nested arrays, tags and strings, and lengths that promise gigabytes. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "81",
        "9f",
        "d2",
        "bf61",
        "5f",
        "5a7fffffff",
        "9b7fffffffffffffff",
        "5b",
        "7b2261223a",
        "80"
      })
  void endlessNestingAndHugeLengthsAreRefused(String hex) {
    byte[] bytes =
        HexFormat.of().parseHex("d284" + hex.repeat(2 * Envelope.MAX_BYTES / hex.length()));
    assertThat(verify(good(Envelope.Format.NOTATION_COSE), bytes, IMAGE).result())
        .isEqualTo(Verification.Result.INVALID);
    assertThat(
            verify(
                    good(Envelope.Format.NOTATION_JWS),
                    Arrays.copyOfRange(bytes, 2, bytes.length),
                    IMAGE)
                .result())
        .isEqualTo(Verification.Result.INVALID);
  }

  @Test
  void aCertificateOrATokenOfEndlessNestingIsRefused() {
    byte[] nested = HexFormat.of().parseHex("3080".repeat(40_000));
    Envelope good = good(Envelope.Format.NOTATION_JWS);
    ObjectNode jws = (ObjectNode) Json.MAPPER.readTree(good.bytes());
    jws.withObject("/header").put("io.cncf.notary.timestampSignature", nested);
    assertThat(verify(good, Json.bytes(jws), IMAGE).result())
        .isEqualTo(Verification.Result.INVALID);
    jws.withObject("/header").putArray("x5c").add(nested);
    assertThat(verify(good, Json.bytes(jws), IMAGE).result())
        .isEqualTo(Verification.Result.INVALID);
  }
}
