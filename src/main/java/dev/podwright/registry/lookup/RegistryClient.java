package dev.podwright.registry.lookup;

import static dev.podwright.registry.lookup.Answers.found;
import static dev.podwright.registry.lookup.Answers.then;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.engine.ImageQuery;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.registry.lookup.Manifests.Manifest;
import dev.podwright.signature.SignedImage;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Looks up images' digests, start commands and attachments. Its futures never fail: a failure is an
 * answer.
 */
public final class RegistryClient {
  /** A look-up outlives the review that began it, so that a slow registry still fills the cache. */
  public static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);

  private static final Duration TAG_TTL = Duration.ofSeconds(60);
  private static final Duration DIGEST_TTL = Duration.ofMinutes(30);

  /** A registry that takes longer than this counts as down, for the choice of a fallback. */
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(3);

  private final Fetcher fetcher;
  private final Signatures signatures;
  private final LongCommands longCommands;
  private final AnswerCache<Key, Manifest> manifests;
  private final AnswerCache<Key, ImageCommands.Command> configs;
  private final AnswerCache<Key, Optional<Instant>> endsOfLife;

  /** A failure is kept as a value, so that a registry that hangs does not hold up every pod. */
  private final AnswerCache<Key, Answer<Boolean>> probes;

  public RegistryClient(
      Vertx vertx, Function<String, RegistryRoute> routes, MeterRegistry metrics) {
    this(vertx, routes, metrics, Ticker.systemTicker(), REQUEST_TIMEOUT);
  }

  /** With its own clock, and its own limit on the time of a request. */
  public RegistryClient(
      Vertx vertx,
      Function<String, RegistryRoute> routes,
      MeterRegistry metrics,
      Ticker ticker,
      Duration timeout) {
    this.fetcher = new Fetcher(vertx, routes, metrics, ticker, timeout);
    this.signatures = new Signatures(vertx, fetcher, metrics, ticker);
    this.probes =
        new AnswerCache<>(
            ticker,
            (key, probe) -> AnswerCache.BRIEFLY,
            Key::bytes,
            probe -> 2 * probe.toString().length());
    this.endsOfLife = new AnswerCache<>(ticker, (key, date) -> TAG_TTL, Key::bytes, date -> 0);
    this.manifests =
        new AnswerCache<>(
            ticker,
            (key, manifest) -> key.isDigest() ? DIGEST_TTL : TAG_TTL,
            Key::bytes,
            manifest -> manifest.toString().length());
    this.configs =
        new AnswerCache<>(ticker, (key, command) -> DIGEST_TTL, Key::bytes, LongCommands::bytesOf);
    this.longCommands = new LongCommands(ticker);
  }

  /** {@code credentials} gives the caller's own for an image. They are tried first, in order. */
  public <T> CompletableFuture<Answer<T>> ask(
      ImageQuery<T> query,
      ImageReference image,
      Function<ImageReference, List<Credential>> credentials) {
    List<Credential> own = credentials.apply(image);
    CompletableFuture<? extends Answer<?>> answer =
        switch (query.kind()) {
          case DIGEST -> fromManifest(image, own, (key, top) -> found(top.digest()));
          case COMMANDS -> fromManifest(image, own, this::commands);
          case AVAILABLE -> fetcher.withEachCredential(image, own, this::available);
          case END_OF_LIFE ->
              fromManifest(image, own, this::endOfLife).thenApply(date -> date.flatMap(Answer::of));
          case SIGNATURES -> {
            ImageQuery.Signed signed = query.signed().orElseThrow();
            Supplier<CompletableFuture<Answer<SignedImage>>> describe =
                () ->
                    fromManifest(
                        signed.image(),
                        credentials.apply(signed.image()),
                        (key, top) -> found(top.signed()));
            yield fetcher.withEachCredential(
                image, own, key -> signatures.verify(key, signed.trust(), describe));
          }
        };
    return answer.thenApply(result -> result.map(query.type()::cast));
  }

  private <T> CompletableFuture<Answer<T>> fromManifest(
      ImageReference image,
      List<Credential> credentials,
      BiFunction<Key, Manifest, CompletableFuture<Answer<T>>> read) {
    return fetcher.withEachCredential(
        image, credentials, key -> then(manifest(key), top -> read.apply(key, top)));
  }

  private CompletableFuture<Answer<Boolean>> available(Key key) {
    return then(
        probes.get(key, () -> probe(key).thenCompose(Answers::found)),
        CompletableFuture::completedFuture);
  }

  private CompletableFuture<Answer<Boolean>> probe(Key key) {
    return fetcher
        .head(key)
        .thenApply(answer -> answer.map(digest -> true))
        .completeOnTimeout(
            new Answer.Failed<>(key.repository().registry() + " did not answer in time", true),
            PROBE_TIMEOUT.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** The date in the lifecycle annotation among the image's referrers. */
  private CompletableFuture<Answer<Optional<Instant>>> endOfLife(Key image, Manifest top) {
    Key digest = image.sibling(top.digest());
    return endsOfLife.get(
        digest,
        () ->
            new Attachments(fetcher)
                .of(digest)
                .thenApply(listed -> listed.map(Attachment::endOfLifeIn)));
  }

  /** Resolves the name anew, and describes each architecture's image under that digest. */
  public CompletableFuture<Answer<Inspection>> inspect(
      ImageReference image, List<Credential> credentials) {
    return fetcher.withEachCredential(
        image, credentials, key -> then(currentManifest(key), top -> inspect(key, top)));
  }

  private CompletableFuture<Answer<Inspection>> inspect(Key image, Manifest top) {
    return builds(image)
        .readEach(
            top,
            (architecture, manifest) ->
                fetcher.blob(
                    image.sibling(manifest.config()),
                    body -> Manifests.build(architecture, manifest, body)))
        .thenApply(
            read -> read.map(builds -> new Inspection(top.digest(), List.copyOf(builds.values()))));
  }

  private CompletableFuture<Answer<ImageCommands>> commands(Key key, Manifest top) {
    return then(
        builds(key).readEach(top, (architecture, manifest) -> config(key, manifest)),
        commands ->
            found(
                new ImageCommands(
                    top.digest(),
                    Set.copyOf(commands.values()).size() == 1
                        ? Map.of(ImageCommands.ANY, commands.values().iterator().next())
                        : commands)));
  }

  private ImageBuilds builds(Key image) {
    return new ImageBuilds(digest -> manifest(image.sibling(digest)));
  }

  private CompletableFuture<Answer<Manifest>> manifest(Key key) {
    return manifests.get(key, () -> currentManifest(key));
  }

  /**
   * Docker Hub counts each GET of a manifest as a pull, and no HEAD. So a tag is resolved by HEAD,
   * and its manifest is fetched only when that digest is not cached.
   */
  private CompletableFuture<Answer<Manifest>> currentManifest(Key key) {
    if (key.isDigest()) {
      return fetchManifest(key);
    }
    return then(
        fetcher.head(key),
        digest ->
            !ImageReference.isDigest(digest)
                ? fetchManifest(key)
                : manifest(key.sibling(digest))
                    .thenCompose(
                        answer ->
                            answer instanceof Answer.Missing
                                ? fetchManifest(key)
                                : completedFuture(answer)));
  }

  private CompletableFuture<Answer<Manifest>> fetchManifest(Key key) {
    return fetcher.manifest(
        key,
        body -> {
          Manifest manifest = Manifests.manifest(body, key.isDigest() ? key.reference() : "");
          if (!key.isDigest()) {
            // The pods of a Job that was just pinned ask for this next.
            manifests.put(key.sibling(manifest.digest()), manifest);
          }
          return manifest;
        });
  }

  private CompletableFuture<Answer<ImageCommands.Command>> config(Key image, Manifest manifest) {
    Key key = image.sibling(manifest.config());
    return configs.get(
        key,
        () ->
            fetcher.blob(
                key, body -> longCommands.admit(Manifests.command(body, key.reference()))));
  }
}
