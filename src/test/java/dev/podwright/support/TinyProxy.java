package dev.podwright.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real HTTP proxy, which asks for a password. */
public final class TinyProxy implements AutoCloseable {
  private final Process process;
  private final Path log;
  private final String url;

  public TinyProxy(String address, Path folder) throws IOException {
    int port = Ports.free();
    url = "http://user:pass%2Dword@" + address + ":" + port;
    log = folder.resolve("tinyproxy.log");
    Path settings =
        Files.writeString(
            folder.resolve("tinyproxy.conf"),
            "Port %d\nListen %s\nBasicAuth user pass-word\nLogLevel Info\n"
                .formatted(port, address));
    process =
        new ProcessBuilder(Needs.program("tinyproxy"), "-d", "-c", settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    await().untilAsserted(() -> assertThat(log()).contains("Accepting connections"));
  }

  /** With the user and the password. */
  public String url() {
    return url;
  }

  public String log() throws IOException {
    return Files.readString(log);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
