package dev.podwright.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves a certificate from files that someone else renews. A half-written pair is ignored. */
public final class CertificateFiles {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateFiles.class);

  private final Path certificate;
  private final Path key;
  private final ServingKeys keys;
  private List<String> served = List.of();
  private String lastComplaint = "";

  /**
   * Starts serving the pair.
   *
   * @throws BadInputException when it cannot be used
   */
  public CertificateFiles(Path certificate, Path key, ServingKeys keys) {
    this.certificate = certificate;
    this.key = key;
    this.keys = keys;
    load();
  }

  public void poll() {
    try {
      if (load()) {
        LOG.info("Serving the renewed certificate in {}", certificate);
      }
      lastComplaint = "";
    } catch (BadInputException e) {
      String complaint = String.valueOf(e.getMessage());
      if (!complaint.equals(lastComplaint)) {
        LOG.warn("Keeping the last good certificate. {}", complaint);
      }
      lastComplaint = complaint;
    }
  }

  private boolean load() {
    List<String> pair = List.of(read(certificate), read(key));
    try {
      boolean changed =
          !pair.equals(served) && keys.serve(Identity.parse(pair.get(0), pair.get(1)));
      served = pair;
      return changed;
    } catch (GeneralSecurityException e) {
      throw new BadInputException(
          "%s and %s: %s. Give a PEM certificate and its own key."
              .formatted(certificate, key, Text.reason(e)),
          e);
    }
  }

  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(1 << 20), UTF_8);
    } catch (IOException e) {
      throw new BadInputException(
          file + ": cannot be read. Check the path and its permissions.", e);
    }
  }
}
