package dev.podwright.registry.lookup;

import static dev.podwright.registry.lookup.Answers.then;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.engine.Answer;
import dev.podwright.signature.SignedImage;
import dev.podwright.signature.Trust;
import dev.podwright.signature.Verification;
import io.micrometer.core.instrument.MeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Verifies each digest once for all the pods that name it, and keeps the result for a while. */
final class Signatures {
  /** After this long, a signature that was deleted from the registry stops counting. */
  private static final Duration VERIFIED_TTL = Duration.ofMinutes(10);

  private static final String METRIC = "podwright.signature.verifications";

  private record Request(Key digest, Trust trust) {}

  private final SignatureSearch.Tools tools;
  private final MeterRegistry metrics;
  private final AnswerCache<Request, Verification> results;

  Signatures(
      Vertx vertx, Fetcher fetcher, Attachments attachments, MeterRegistry metrics, Ticker ticker) {
    this.tools = new SignatureSearch.Tools(vertx, fetcher, attachments, ticker);
    this.metrics = metrics;
    this.results =
        new AnswerCache<>(
            ticker,
            (request, result) -> result.passed() ? VERIFIED_TTL : AnswerCache.BRIEFLY,
            request -> request.digest().bytes(),
            result -> 2 * result.detail().length());
    metrics.counter(METRIC, "outcome", "verified");
  }

  CompletableFuture<Answer<Verification>> verify(
      Key digest, Trust trust, Supplier<CompletableFuture<Answer<SignedImage>>> image) {
    return results.get(
        new Request(digest, trust),
        () ->
            then(image.get(), signed -> new SignatureSearch(tools, digest, signed, trust).run())
                .thenApply(this::count));
  }

  private Answer<Verification> count(Answer<Verification> answer) {
    String outcome =
        answer
            .found()
            .map(found -> found.result().name().toLowerCase(Locale.ROOT))
            .orElse("failed");
    metrics.counter(METRIC, "outcome", outcome).increment();
    return answer;
  }
}
