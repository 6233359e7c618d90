package dev.podwright.support;

import static org.awaitility.Awaitility.await;

import dev.podwright.base.pem.Pem;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code podwright serve}, started through the launcher, on loopback. */
public record RunningWebhook(Process process, Path folder, WebhookClient client, int healthPort)
    implements AutoCloseable {
  private static final Pattern PORTS =
      Pattern.compile("serving on port (\\d+), with health checks on port (\\d+)");

  /** It runs in {@code folder}, and takes every registry to be at {@code registry}. */
  public static RunningWebhook start(
      Path folder, String registry, String javaOptions, String... flags) throws IOException {
    Identity authority = Issuer.authority(Instant.now());
    Identity serving = Issuer.serving(authority, List.of("127.0.0.1"), Instant.now());
    Files.writeString(folder.resolve("tls.crt"), Pem.of(serving.chain()));
    Files.writeString(folder.resolve("tls.key"), Pem.of(serving.key()));
    Files.writeString(
        folder.resolve("registries"), "registries: {'*': {endpoint: '" + registry + "'}}");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of("podwright").toAbsolutePath().toString(),
                "serve",
                "--host=127.0.0.1",
                "--port=0",
                "--health-port=0",
                "--tls-cert=tls.crt",
                "--tls-key=tls.key",
                "--registries=registries"));
    command.addAll(List.of(flags));
    var builder = new ProcessBuilder(command);
    builder
        .environment()
        .put(
            "JDK_JAVA_OPTIONS",
            QuickJvm.options() + " " + javaOptions + " -XX:+ExitOnOutOfMemoryError");
    Process process =
        builder
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile())
            .start();
    Matcher found =
        await()
            .failFast(() -> !process.isAlive())
            .atMost(Duration.ofMinutes(2))
            .until(() -> PORTS.matcher(Files.readString(folder.resolve("err"))), Matcher::find);
    return new RunningWebhook(
        process,
        folder,
        new WebhookClient(Integer.parseInt(found.group(1)), authority.certificate()),
        Integer.parseInt(found.group(2)));
  }

  public String log() throws IOException {
    return Files.readString(folder.resolve("err"));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
