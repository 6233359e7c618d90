package dev.podwright.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.pem.Pem;
import dev.podwright.base.text.BadInputException;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import dev.podwright.support.WebhookClient;
import dev.podwright.webhook.WebhookServer;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificateFilesTest {
  @AutoClose private final Vertx vertx = Vertx.vertx();
  private final ServingKeys keys = new ServingKeys();
  @TempDir Path folder;

  private void openssl(String arguments) {
    Shell.run(
            new ProcessBuilder((Needs.program("openssl") + " " + arguments).split(" ", -1))
                .directory(folder.toFile()),
            "")
        .ok();
  }

  private X509Certificate writePair(String keyCommand) throws Exception {
    openssl(keyCommand);
    openssl("req -x509 -key tls.key -out tls.crt -subj /CN=test");
    return Pem.certificates(Files.readString(folder.resolve("tls.crt"))).get(0);
  }

  private static Object handshake(int port, X509Certificate trusted) throws Exception {
    try (var socket =
        (SSLSocket)
            WebhookClient.trusting(trusted).getSocketFactory().createSocket("127.0.0.1", port)) {
      socket.startHandshake();
      return socket.getSession().getPeerCertificates()[0];
    }
  }

  @Test
  void everyKindOfKeyIsServedWithoutARestartAndAHalfWrittenPairIsIgnored() throws Exception {
    X509Certificate served = writePair("genrsa -out tls.key 2048");
    var files = new CertificateFiles(folder.resolve("tls.crt"), folder.resolve("tls.key"), keys);
    int port = new WebhookServer(vertx, null).listen("127.0.0.1", 0, keys).await();
    for (String keyCommand :
        List.of(
            "ecparam -genkey -name prime256v1 -out tls.key",
            "genrsa -traditional -out tls.key 2048",
            "genpkey -algorithm ed25519 -out tls.key",
            "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384 -out tls.key")) {
      openssl(keyCommand);
      files.poll();
      assertThat(handshake(port, served)).as("with only the key new").isEqualTo(served);
      X509Certificate next = writePair(keyCommand);
      String whole = Files.readString(folder.resolve("tls.crt"));
      Files.writeString(folder.resolve("tls.crt"), whole + whole.substring(0, 200));
      files.poll();
      assertThat(handshake(port, served)).as("with the chain cut off").isEqualTo(served);
      Files.writeString(folder.resolve("tls.crt"), whole);
      files.poll();
      served = next;
      assertThat(handshake(port, served)).isEqualTo(served);
    }
  }

  @Test
  void aBadPairAtStartIsBadInput() throws Exception {
    writePair("genrsa -out tls.key 2048");
    openssl("genrsa -out tls.key 2048");
    assertThatThrownBy(
            () -> new CertificateFiles(folder.resolve("tls.crt"), folder.resolve("tls.key"), keys))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("tls.key: the key does not belong to the certificate");
  }
}
