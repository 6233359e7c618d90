package dev.podwright.registry;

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
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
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
  private static final int MAX_NESTED_INDEXES = 2;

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
                        eachBuild(
                            key,
                            top,
                            (architecture, manifest) ->
                                fetch(
                                    key.sibling(manifest.config()),
                                    HttpMethod.GET,
                                    "blobs",
                                    "*/*",
                                    response ->
                                        Manifests.build(architecture, manifest, response.body()))),
                        builds ->
                            found(new Inspection(top.digest(), List.copyOf(builds.values()))))));
  }

  private CompletableFuture<Answer<ImageCommands>> commands(Key key, Manifest top) {
    return then(
        eachBuild(key, top, (architecture, manifest) -> config(key, manifest)),
        commands ->
            found(
                new ImageCommands(
                    top.digest(),
                    Set.copyOf(commands.values()).size() == 1
                        ? Map.of(ImageCommands.ANY, commands.values().iterator().next())
                        : commands)));
  }

  /** Reads something of each architecture's image. */
  private <T> CompletableFuture<Answer<Map<String, T>>> eachBuild(
      Key key, Manifest top, BiFunction<String, Manifest, CompletableFuture<Answer<T>>> read) {
    return then(
        builds(key, ImageCommands.ANY, top, MAX_NESTED_INDEXES),
        manifests ->
            merge(
                manifests.entrySet().stream()
                    .map(
                        build ->
                            then(
                                read.apply(build.getKey(), build.getValue()),
                                value -> found(Map.of(build.getKey(), value))))
                    .toList()));
  }

  /** The manifests of the images under {@code top}, which its index lists for this architecture. */
  private CompletableFuture<Answer<Map<String, Manifest>>> builds(
      Key key, String architecture, Manifest top, int indexesLeft) {
    if (!top.config().isEmpty()) {
      return found(Map.of(architecture, top));
    }
    if (indexesLeft < 0) {
      return completedFuture(
          new Answer.Failed<>(
              "the image has indexes nested more than " + MAX_NESTED_INDEXES + " deep", false));
    }
    List<CompletableFuture<Answer<Map<String, Manifest>>>> pending = new ArrayList<>();
    top.children()
        .forEach(
            (listed, digest) -> {
              String narrowed = listed.equals(ImageCommands.ANY) ? architecture : listed;
              if (architecture.equals(ImageCommands.ANY) || architecture.equals(narrowed)) {
                pending.add(
                    then(
                        manifest(key.sibling(digest)),
                        child -> builds(key, narrowed, child, indexesLeft - 1)));
              }
            });
    return pending.isEmpty()
        ? completedFuture(
            new Answer.Failed<>("the image has no build for linux/amd64 or linux/arm64", false))
        : merge(pending);
  }

  /** A mirror may hold an index without all of its platforms. No node could pull those. */
  private static <T> CompletableFuture<Answer<Map<String, T>>> merge(
      List<CompletableFuture<Answer<Map<String, T>>>> pending) {
    return CompletableFuture.allOf(pending.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            done -> {
              Map<String, T> builds = new TreeMap<>();
              for (var part : pending) {
                if (part.join() instanceof Answer.Failed) {
                  return part.join();
                }
                part.join().found().ifPresent(builds::putAll);
              }
              return builds.isEmpty() ? new Answer.Missing<>() : new Answer.Found<>(builds);
            });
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

  private static <T, R> CompletableFuture<Answer<R>> then(
      CompletableFuture<Answer<T>> first, Function<T, CompletableFuture<Answer<R>>> next) {
    return first.thenCompose(
        answer ->
            answer instanceof Answer.Found<T> found
                ? next.apply(found.value())
                : completedFuture(answer.withoutValue()));
  }

  private static <T> CompletableFuture<Answer<T>> found(T value) {
    return completedFuture(new Answer.Found<>(value));
  }
}
