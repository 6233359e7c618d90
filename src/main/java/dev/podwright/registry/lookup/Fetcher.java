package dev.podwright.registry.lookup;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import dev.podwright.registry.LookupException;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.registry.Repository;
import dev.podwright.registry.Responses;
import dev.podwright.registry.Transport;
import dev.podwright.registry.auth.SignedInReader;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** Makes the requests of look-ups: with each credential, one retry, and a pause after failures. */
final class Fetcher {
  private static final Duration RETRY_DELAY = Duration.ofMillis(200);
  private static final int MAX_CREDENTIALS = 16;

  private final Vertx vertx;
  private final Function<String, RegistryRoute> routes;
  private final MeterRegistry metrics;
  private final SignedInReader reader;
  private final BackOff backOff;

  Fetcher(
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
    List.of("found", "missing", "failed").forEach(this::counter);
  }

  private Counter counter(String outcome) {
    return metrics.counter("podwright.registry.lookups", "outcome", outcome);
  }

  <T> CompletableFuture<Answer<T>> manifest(Key key, Function<Buffer, T> read) {
    return fetch(
        key,
        HttpMethod.GET,
        "manifests",
        Responses.MANIFEST_TYPES,
        response -> read.apply(response.body()));
  }

  <T> CompletableFuture<Answer<T>> blob(Key key, Function<Buffer, T> read) {
    return fetch(key, HttpMethod.GET, "blobs", "*/*", response -> read.apply(response.body()));
  }

  /** The digest that the registry claims for a manifest; or "". */
  CompletableFuture<Answer<String>> head(Key key) {
    return fetch(
        key,
        HttpMethod.HEAD,
        "manifests",
        Responses.MANIFEST_TYPES,
        response -> response.header("Docker-Content-Digest"));
  }

  /** {@code read} may throw a {@link LookupException}. */
  <T> CompletableFuture<Answer<T>> fetch(
      Key key,
      HttpMethod method,
      String section,
      String accept,
      Function<Transport.Response, T> read) {
    Repository repository = key.repository();
    String path = section + "/" + key.reference();
    Supplier<Future<Transport.Response>> request =
        () -> reader.read(routes.apply(repository.registry()), repository, method, path, accept);
    return backOff
        .guard(repository, request)
        .recover(
            error ->
                LookupException.of(error).kind() == LookupException.Kind.TRANSIENT
                    ? vertx
                        .timer(RETRY_DELAY.toMillis())
                        .compose(elapsed -> backOff.guard(repository, request))
                    : Future.failedFuture(error))
        .<Answer<T>>map(response -> new Answer.Found<>(read.apply(response)))
        .otherwise(error -> LookupException.of(error).asAnswer(repository.registry()))
        .onSuccess(
            answer ->
                counter(answer.getClass().getSimpleName().toLowerCase(Locale.ROOT)).increment())
        .toCompletionStage()
        .toCompletableFuture();
  }

  /** Tries the pod's credentials in order as the kubelet does, then the cluster's, then none. */
  <T> CompletableFuture<Answer<T>> withEachCredential(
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
