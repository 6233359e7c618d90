package dev.podwright.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.pem.Pem;
import java.security.GeneralSecurityException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class PemTest {
  private final Identity one = Issuer.authority(Instant.EPOCH);
  private final Identity two = Issuer.authority(Instant.EPOCH);

  @Test
  void readsFilesThatWereJoinedOrSavedOnWindows() throws GeneralSecurityException {
    String text =
        ("\uFEFF"
                + Pem.of(one.chain()).strip()
                + Pem.of(one.key())
                + "# another\n"
                + Pem.of(two.chain()))
            .replace("\n", "\r\n");
    assertThat(Pem.certificates(text)).containsExactly(one.certificate(), two.certificate());
    assertThat(Pem.privateKey(text)).isEqualTo(one.key());
  }

  @Test
  void aBundleThatIsCutOffIsNotAShorterBundle() {
    String text = Pem.of(one.chain()) + Pem.of(two.chain()).substring(0, 100);
    assertThatThrownBy(() -> Pem.certificates(text)).hasMessageContaining("cut off");
  }
}
