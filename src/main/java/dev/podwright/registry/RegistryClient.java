package dev.podwright.registry;

import static dev.podwright.registry.Answers.found;
import static dev.podwright.registry.Answers.then;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Manifests.Manifest;
import dev.podwright.registry.credentials.Credential;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Looks up images' digests and start commands. Its futures never fail: a failure is an answer. */
public final class RegistryClient {
  /** A look-up outlives the review that began it, so that a slow registry still fills the cache. */
  public static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);

  private static final Duration TAG_TTL = Duration.ofSeconds(60);
  private static final Duration DIGEST_TTL = Duration.ofMinutes(30);
  private static final Duration RETRY_DELAY = Duration.ofMillis(200);
  private static final int MAX_CREDENTIALS = 16;

  /** A tag or digest in a repository. */
  private record Key(Repository repository, String reference) {
    boolean isDigest() {
      return reference.contains(":");
    }

    int bytes() {
      return repository.bytes() + reference.length();
    }

    Key sibling(String other) {
      return new Key(repository, other);
    }
  }

  private final Vertx vertx;
  private final Function<String, RegistryRoute> routes;
  private final MeterRegistry metrics;
  private final SignedInReader reader;
  private final BackOff backOff;
  private final LongCommands longCommands;
  private final AnswerCache<Key, Manifest> manifests;
  private final AnswerCache<Key, ImageCommands.Command> configs;

  public RegistryClient(
      Vertx vertx, Function<String, RegistryRoute> routes, MeterRegistry metrics) {
    this(vertx, routes, metrics, Ticker.systemTicker(), REQUEST_TIMEOUT);
  }

  RegistryClient(
      Vertx vertx,
      Function<String, RegistryRoute> routes,
      MeterRegistry metrics,
      Ticker ticker,
      Duration timeout) {
    this.vertx = vertx;
    this.routes = routes;
    this.metrics = metrics;
    this.reader = new SignedInReader(vertx, ticker, timeout);
    this.backOff = new BackOff(ticker);
    List.of("found", "missing", "failed")
        .forEach(outcome -> metrics.counter("podwright.registry.lookups", "outcome", outcome));
    this.manifests =
        new AnswerCache<>(
            ticker,
            key -> key.isDigest() ? DIGEST_TTL : TAG_TTL,
            Key::bytes,
            manifest -> manifest.toString().length());
    this.configs = new AnswerCache<>(ticker, key -> DIGEST_TTL, Key::bytes, LongCommands::bytesOf);
    this.longCommands = new LongCommands(ticker);
  }

  /** The digest of the image; of its index, when it has one. */
  public CompletableFuture<Answer<String>> digest(
      ImageReference image, List<Credential> credentials) {
    return withEachCredential(
        image, credentials, key -> then(manifest(key), manifest -> found(manifest.digest())));
  }

  public CompletableFuture<Answer<ImageCommands>> commands(
      ImageReference image, List<Credential> credentials) {
    return withEachCredential(
        image, credentials, key -> then(manifest(key), manifest -> commands(key, manifest)));
  }

  /** Resolves the name anew, and describes each architecture's image under that digest. */
  public CompletableFuture<Answer<Inspection>> inspect(
      ImageReference image, List<Credential> credentials) {
    return withEachCredential(
        image,
        credentials,
        key ->
            then(
                key.isDigest() ? fetchManifest(key) : resolve(key),
                top ->
                    then(
                        builds(key)
                            .readEach(
                                top,
                                (architecture, manifest) ->
                                    fetch(
                                        key.sibling(manifest.config()),
                                        HttpMethod.GET,
                                        "blobs",
                                        "*/*",
                                        response ->
                                            Manifests.build(
                                                architecture, manifest, response.body()))),
                        builds ->
                            found(new Inspection(top.digest(), List.copyOf(builds.values()))))));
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
    return manifests.get(key, () -> key.isDigest() ? fetchManifest(key) : resolve(key));
  }

  /**
   * Docker Hub counts each GET of a manifest as a pull, and no HEAD. So a tag is resolved by HEAD,
   * and its manifest is fetched only when that digest is not cached.
   */
  private CompletableFuture<Answer<Manifest>> resolve(Key key) {
    return then(
        fetch(
            key,
            HttpMethod.HEAD,
            "manifests",
            Manifests.ACCEPT,
            response -> response.header("Docker-Content-Digest")),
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
    return fetch(
        key,
        HttpMethod.GET,
        "manifests",
        Manifests.ACCEPT,
        response -> {
          Manifest manifest =
              Manifests.manifest(response.body(), key.isDigest() ? key.reference() : "");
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
            fetch(
                key,
                HttpMethod.GET,
                "blobs",
                "*/*",
                response ->
                    longCommands.admit(Manifests.command(response.body(), key.reference()))));
  }

  private <T> CompletableFuture<Answer<T>> fetch(
      Key key,
      HttpMethod method,
      String section,
      String accept,
      Function<Transport.Response, T> read) {
    Repository repository = key.repository();
    Supplier<Future<Transport.Response>> attempt =
        () ->
            backOff.guard(
                repository,
                () ->
                    Future.succeededFuture()
                        .compose(
                            start ->
                                reader.read(
                                    routes.apply(repository.registry()),
                                    repository,
                                    method,
                                    section + "/" + key.reference(),
                                    accept)));
    return attempt
        .get()
        .recover(
            error ->
                LookupException.of(error).kind() == LookupException.Kind.TRANSIENT
                    ? vertx.timer(RETRY_DELAY.toMillis()).compose(elapsed -> attempt.get())
                    : Future.failedFuture(error))
        .<Answer<T>>map(response -> new Answer.Found<>(read.apply(response)))
        .otherwise(error -> LookupException.of(error).asAnswer(repository.registry()))
        .onSuccess(
            answer ->
                metrics
                    .counter(
                        "podwright.registry.lookups",
                        "outcome",
                        answer.getClass().getSimpleName().toLowerCase(Locale.ROOT))
                    .increment())
        .toCompletionStage()
        .toCompletableFuture();
  }

  /** Tries the pod's credentials in order as the kubelet does, then the cluster's, then none. */
  private <T> CompletableFuture<Answer<T>> withEachCredential(
      ImageReference image,
      List<Credential> own,
      Function<Key, CompletableFuture<Answer<T>>> lookUp) {
    RegistryRoute route = routes.apply(image.registry());
    if (route.endpoint().isEmpty() && isLocal(image.registry())) {
      return completedFuture(
          new Answer.Failed<>(
              image.registry()
                  + " is a local address, which is looked up only when Podwright's registry settings give it an endpoint",
              false));
    }
    Set<Credential> credentials =
        new LinkedHashSet<>(own.stream().distinct().limit(MAX_CREDENTIALS).toList());
    route.identity().ifPresent(identity -> credentials.add(SignedInReader.IDENTITY));
    route.keyring().get().ifPresent(keyring -> credentials.addAll(keyring.credentialsFor(image)));
    credentials.add(Credential.ANONYMOUS);
    CompletableFuture<Answer<T>> best = completedFuture(new Answer.NotChecked<>());
    for (Credential credential : credentials) {
      var key =
          new Key(
              new Repository(image.registry(), image.repository(), credential),
              image.hasDigest() ? image.digest() : image.effectiveTag());
      best =
          best.thenCompose(
              soFar ->
                  soFar instanceof Answer.Found
                      ? completedFuture(soFar)
                      : lookUp
                          .apply(key)
                          .thenApply(next -> rank(next) > rank(soFar) ? next : soFar));
    }
    return best;
  }

  /** When several credentials were tried, the answer with the highest rank is reported. */
  private static int rank(Answer<?> answer) {
    return answer instanceof Answer.Found
        ? 4
        : answer.isTransientFailure()
            ? 3
            : answer instanceof Answer.Missing ? 2 : answer instanceof Answer.Failed ? 1 : 0;
  }

  /** Loopback and link-local names mean something else here than on the node that pulls. */
  private static boolean isLocal(String registry) {
    return registry.matches(
        "(localhost|0\\.0\\.0\\.0|127\\.[0-9.]+|169\\.254\\.[0-9.]+|\\[(::1?|fe80:.*)])(:[0-9]+)?");
  }
}
