package dev.podwright.registry.auth;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.base.json.Json;
import dev.podwright.base.runtime.ProcessResult;
import dev.podwright.base.text.Durations;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import dev.podwright.registry.Identity;
import dev.podwright.registry.Keyring;
import dev.podwright.registry.LookupException;
import dev.podwright.registry.Repository;
import dev.podwright.registry.auth.TokenCache.Expiring;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Runs the kubelet's credential providers, and caches what they answer for as long as they say. */
final class CredentialProviders {
  private static final String API_VERSION = "credentialprovider.kubelet.k8s.io/v1";
  private static final Duration UNSTATED_LIFETIME = Duration.ofMinutes(5);
  private static final int MAX_OUTPUT_BYTES = 64 << 10;

  /** They share the pod's memory, and a submitter can name any number of repositories. */
  private static final int MAX_RUNNING = 2;

  private static final int MAX_WAITING = 64;

  /** Which images an answer holds for. */
  private enum Scope {
    Image,
    Registry,
    Global
  }

  private record Key(Identity.Provider provider, String images) {}

  private final Vertx vertx;
  private final Duration timeout;
  private final WorkerExecutor workers;
  private final Semaphore places = new Semaphore(MAX_RUNNING + MAX_WAITING);
  private final TokenCache<Key, Keyring> answers;
  private final Map<Identity.Provider, Scope> lastScopes = new ConcurrentHashMap<>();

  CredentialProviders(Vertx vertx, Ticker ticker, Duration timeout) {
    this.vertx = vertx;
    this.timeout = timeout;
    this.workers = vertx.createSharedWorkerExecutor("credential-provider", MAX_RUNNING);
    this.answers = new TokenCache<>(ticker);
  }

  /** The most specific credential that the provider has for the repository, or else none. */
  Future<Credential> credential(Identity.Provider provider, Repository repository) {
    Key key = key(provider, repository);
    return answers
        .get(key, () -> ask(provider, repository, key))
        .map(
            keyring ->
                keyring.credentialsFor(ImageReference.parse(image(repository))).stream()
                    .findFirst()
                    .orElse(Credential.ANONYMOUS));
  }

  void wasRefused(Identity.Provider provider, Repository repository) {
    answers.renewSoon(key(provider, repository));
  }

  private Key key(Identity.Provider provider, Repository repository) {
    return new Key(
        provider,
        switch (lastScopes.getOrDefault(provider, Scope.Image)) {
          case Image -> image(repository);
          case Registry -> repository.registry();
          case Global -> "";
        });
  }

  private static String image(Repository repository) {
    return repository.registry() + "/" + repository.name();
  }

  private Future<Expiring<Keyring>> ask(
      Identity.Provider provider, Repository repository, Key asked) {
    if (!places.tryAcquire()) {
      throw LookupException.busy(
          "was not asked, because "
              + MAX_WAITING
              + " look-ups are waiting for credential providers");
    }
    ObjectNode request =
        Json.object()
            .put("apiVersion", API_VERSION)
            .put("kind", "CredentialProviderRequest")
            .put("image", image(repository));
    return workers
        .executeBlocking(() -> Json.objectOrEmpty(run(provider, request)), false)
        .andThen(done -> places.release())
        .map(
            answer -> {
              lastScopes.put(provider, scope(answer));
              Expiring<Keyring> issued = keyringIn(answer);
              Key told = key(provider, repository);
              if (told.equals(asked)) {
                return issued;
              }
              answers.put(told, issued);
              return new Expiring<>(issued.value(), Duration.ZERO);
            })
        .recover(
            error ->
                Future.failedFuture(
                    LookupException.of(error)
                        .remedy(
                            "ask the platform team to run the registry's credentialProvider by hand, to see why")
                        .whileSigningInAt("its credential provider")));
  }

  /** What the program prints may hold a secret, so none of it is logged or quoted. */
  private String run(Identity.Provider provider, JsonNode request) {
    var builder =
        new ProcessBuilder(provider.command()).redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putAll(provider.environment());
    Process process;
    try {
      process = builder.start();
    } catch (IOException e) {
      throw LookupException.permanent("could not be started");
    }
    var timedOut = new AtomicBoolean();
    long timer =
        vertx.setTimer(
            timeout.toMillis(),
            id -> {
              timedOut.set(true);
              stop(process);
            });
    try {
      ProcessResult result =
          ProcessResult.await(
              process, request.toString(), MAX_OUTPUT_BYTES, CredentialProviders::stop);
      if (result.printedTooMuch()) {
        throw LookupException.permanent("printed more than " + (MAX_OUTPUT_BYTES >> 10) + " KiB");
      }
      if (result.status() != 0) {
        throw LookupException.busy(
            timedOut.get() ? "did not answer in time" : "exited with " + result.status());
      }
      return result.output();
    } catch (IOException e) {
      throw LookupException.busy(
          timedOut.get() ? "did not answer in time" : "broke off its answer");
    } finally {
      vertx.cancelTimer(timer);
      stop(process);
    }
  }

  private static void stop(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private static Scope scope(JsonNode answer) {
    return Stream.of(Scope.values())
        .filter(
            scope ->
                scope.name().equals(Json.text(answer, "cacheKeyType"))
                    && Json.text(answer, "apiVersion").equals(API_VERSION)
                    && Json.text(answer, "kind").equals("CredentialProviderResponse"))
        .findFirst()
        .orElseThrow(CredentialProviders::malformed);
  }

  /** A duration of under a second, or in a form that is not understood, means no caching. */
  private static Expiring<Keyring> keyringIn(JsonNode answer) {
    String duration = Json.text(answer, "cacheDuration");
    ObjectNode config = Json.object();
    config.set("auths", answer.path("auth").isObject() ? answer.get("auth") : Json.object());
    return new Expiring<>(
        Keyring.parse(config.toString(), "").orElseThrow(CredentialProviders::malformed),
        duration.isEmpty()
            ? UNSTATED_LIFETIME
            : Durations.parse(duration.replaceFirst("\\.[0-9]+s$", "s")).orElse(Duration.ZERO));
  }

  private static LookupException malformed() {
    return LookupException.permanent(
        "printed no CredentialProviderResponse of " + API_VERSION + " with a cacheKeyType");
  }
}
