package dev.podwright.registry;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.not;
import static com.github.tomakehurst.wiremock.client.WireMock.unauthorized;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathMatching;
import static dev.podwright.engine.ImageQuery.DIGEST;

import com.github.tomakehurst.wiremock.matching.StringValuePattern;
import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.support.FakeRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;

/**
 * A client that is set up from a registries file, with a registry on loopback and its own clock.
 */
public abstract class OnRegistrySettings {
  @AutoClose protected final Vertx vertx = Vertx.vertx();
  @AutoClose protected final FakeRegistry registry = new FakeRegistry();
  @TempDir protected Path folder;

  protected final Map<String, String> environment = new HashMap<>();
  protected Duration timeout = Duration.ofSeconds(20);
  protected RegistryClient client;

  private final AtomicLong nanos = new AtomicLong();
  private final AtomicInteger tags = new AtomicInteger();

  /** In {@code settings}, ENDPOINT stands for the registry's address. */
  protected void use(String settings) {
    RegistriesFile file =
        RegistriesFile.load(
            write("registries.yaml", settings.replace("ENDPOINT", "'" + registry.url() + "'")),
            environment);
    client = new RegistryClient(vertx, file::route, new SimpleMeterRegistry(), nanos::get, timeout);
  }

  protected Path write(String name, String text) {
    try {
      return Files.writeString(folder.resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  protected void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  protected Answer<String> digestOf(String image) {
    return client.ask(DIGEST, ImageReference.parse(image), any -> List.of()).join();
  }

  /** Looks up a tag that is not cached. */
  protected Answer<String> newTagOf(String host, String repository) {
    String tag = "t" + tags.incrementAndGet();
    registry.serveImage(repository, tag, "/run");
    return digestOf(host + "/" + repository + ":" + tag);
  }

  protected void challengeUnless(StringValuePattern authorization, String challenge) {
    registry.stubFor(
        any(urlPathMatching("/v2/.*"))
            .atPriority(1)
            .withHeader("Authorization", not(authorization))
            .willReturn(unauthorized().withHeader("WWW-Authenticate", challenge)));
  }
}
