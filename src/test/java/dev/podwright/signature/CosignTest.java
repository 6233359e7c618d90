package dev.podwright.signature;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Authority;
import dev.podwright.support.CosignSigner;
import dev.podwright.support.Reviews;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CosignTest {
  private static final SignedImage IMAGE = new SignedImage(Reviews.DIGEST, "", 1);

  private final CosignSigner signer = new CosignSigner();

  private static List<Envelope> bothForms(CosignSigner by, String digest) {
    return List.of(by.detached(digest), by.bundle(digest, CosignTrust.SIGNATURE_PREDICATE));
  }

  private static Verification verify(CosignSigner trusted, Envelope envelope) {
    return trusted.trust().verify(envelope, IMAGE, Reviews.NOW);
  }

  @ParameterizedTest
  @CsvSource({
    "256,SHA256withECDSA",
    "384,SHA256withECDSA",
    "384,SHA384withECDSA",
    "521,SHA512withECDSA",
    "2048,SHA256withRSA"
  })
  void eachKindOfKeyPassesAndIsNoOtherKey(int bits, String algorithm) {
    var other =
        new CosignSigner(bits > 1000 ? Authority.rsaKeys(bits) : Authority.ecKeys(bits), algorithm);
    for (Envelope envelope : bothForms(other, Reviews.DIGEST)) {
      assertThat(verify(other, envelope).passed()).isTrue();
      assertThat(verify(signer, envelope).result()).isEqualTo(Verification.Result.WRONG_SIGNER);
    }
  }

  @Test
  void anotherImagesSignatureIsInvalid() {
    assertThat(bothForms(signer, Reviews.OTHER_DIGEST))
        .map(envelope -> verify(signer, envelope))
        .containsOnly(Verification.invalid("it is for another image"));
  }

  @Test
  void aSignedSbomIsNoSignature() {
    assertThat(verify(signer, signer.bundle(Reviews.DIGEST, "https://spdx.dev/Document")))
        .isEqualTo(Verification.UNSIGNED);
  }

  @Test
  void aSignatureOfZeroesIsNone() {
    Envelope good = signer.detached(Reviews.DIGEST);
    assertThat(verify(signer, new Envelope(good.format(), good.bytes(), "MAYCAQACAQA=")).passed())
        .isFalse();
  }
}
