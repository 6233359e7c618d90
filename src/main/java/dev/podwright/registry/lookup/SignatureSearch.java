package dev.podwright.registry.lookup;

import static dev.podwright.registry.lookup.Answers.found;
import static dev.podwright.registry.lookup.Answers.then;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Ticker;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.LookupException;
import dev.podwright.registry.Responses;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.SignedImage;
import dev.podwright.signature.Trust;
import dev.podwright.signature.Verification;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Fetches the signatures of one digest in one repository, one at a time, until one passes. */
final class SignatureSearch {
  /** As in Notation. It bounds the manifests that are opened, and the signatures in them. */
  static final int MAX_SIGNATURES = 100;

  private static final Duration LONGEST = Duration.ofSeconds(60);
  private static final String DETACHED_SIGNATURE = "dev.cosignproject.cosign/signature";
  private static final int MAX_DETACHED_BYTES = 2048;

  /** What all searches share. */
  record Tools(Vertx vertx, Fetcher fetcher, Attachments attachments, Ticker ticker) {}

  private record Layer(Envelope.Format format, String digest, long size, String detached) {}

  private final Tools tools;
  private final Key digest;
  private final SignedImage image;
  private final Trust trust;
  private final long deadlineNanos;
  private final AtomicInteger signaturesLeft = new AtomicInteger(MAX_SIGNATURES);

  SignatureSearch(Tools tools, Key digest, SignedImage image, Trust trust) {
    this.tools = tools;
    this.digest = digest;
    this.image = image;
    this.trust = trust;
    this.deadlineNanos = tools.ticker().read() + LONGEST.toNanos();
  }

  /** It is never missing. */
  CompletableFuture<Answer<Verification>> run() {
    return firstToPass(
        List.<Supplier<CompletableFuture<Answer<Verification>>>>of(this::attached, this::tagged),
        Supplier::get);
  }

  private CompletableFuture<Answer<Verification>> attached() {
    return then(
        tools.attachments().of(digest),
        listed -> {
          List<Attachment> candidates =
              listed.stream()
                  .filter(attachment -> attachment.mayBeSignatureFor(trust))
                  .sorted(Comparator.comparing(Attachment::created).reversed())
                  .toList();
          return candidates.size() > MAX_SIGNATURES
              ? failed(tooMany())
              : firstToPass(candidates, this::inAttachment);
        });
  }

  private CompletableFuture<Answer<Verification>> inAttachment(Attachment attachment) {
    return inManifest(digest.sibling(attachment.digest()))
        .thenApply(
            answer ->
                attachment.isNotation() && answer.equals(new Answer.Found<>(Verification.UNSIGNED))
                    ? new Answer.Found<>(Verification.invalid("it is damaged"))
                    : answer);
  }

  private CompletableFuture<Answer<Verification>> tagged() {
    return trust.reads(Envelope.Format.COSIGN_TAG)
        ? inManifest(digest.sibling(digest.reference().replace(':', '-') + ".sig"))
        : found(Verification.UNSIGNED);
  }

  private CompletableFuture<Answer<Verification>> inManifest(Key key) {
    return then(
        tools.fetcher().manifest(key, body -> layersOf(key, body)),
        layers -> firstToPass(layers, this::verify));
  }

  private List<Layer> layersOf(Key key, Buffer manifest) {
    Responses.verifiedDigest(manifest, key.isDigest() ? key.reference() : "");
    List<Layer> layers = new ArrayList<>();
    for (JsonNode layer : Responses.json(manifest).path("layers")) {
      Optional<Envelope.Format> format =
          Envelope.Format.of(Json.text(layer, "mediaType")).filter(trust::reads);
      if (format.isPresent() && ImageReference.isDigest(Json.text(layer, "digest"))) {
        if (signaturesLeft.decrementAndGet() < 0) {
          throw tooMany();
        }
        layers.add(
            new Layer(
                format.get(),
                Json.text(layer, "digest"),
                layer.path("size").longValue(0),
                Text.cut(Json.text(layer, "annotations", DETACHED_SIGNATURE), MAX_DETACHED_BYTES)));
      }
    }
    return layers;
  }

  private CompletableFuture<Answer<Verification>> verify(Layer layer) {
    Verification tooLarge =
        Verification.invalid("it is larger than " + (Envelope.MAX_BYTES >> 10) + " KiB");
    if (layer.size() > Envelope.MAX_BYTES) {
      return found(tooLarge);
    }
    return then(
        tools
            .fetcher()
            .blob(
                digest.sibling(layer.digest()),
                body -> {
                  Responses.verifiedDigest(body, layer.digest());
                  return body;
                }),
        body ->
            body.length() > Envelope.MAX_BYTES
                ? found(tooLarge)
                : verifyOffEventLoop(
                    new Envelope(layer.format(), body.getBytes(), layer.detached())));
  }

  private CompletableFuture<Answer<Verification>> verifyOffEventLoop(Envelope envelope) {
    return tools
        .vertx()
        .executeBlocking(() -> trust.verify(envelope, image, Instant.now()), /* ordered= */ false)
        .toCompletionStage()
        .toCompletableFuture()
        .thenCompose(Answers::found);
  }

  private <T> CompletableFuture<Answer<Verification>> firstToPass(
      List<T> items, Function<T, CompletableFuture<Answer<Verification>>> attempt) {
    CompletableFuture<Answer<Verification>> best = found(Verification.UNSIGNED);
    for (T item : items) {
      best =
          best.thenCompose(
              soFar -> {
                if (passed(soFar)) {
                  return completedFuture(soFar);
                }
                return tools.ticker().read() - deadlineNanos > 0
                    ? failed(LookupException.busy("is too slow to send the image's signatures"))
                    : attempt.apply(item).thenApply(next -> better(soFar, next));
              });
    }
    return best;
  }

  /** What could not be fetched may have been the good signature, so that outweighs a bad one. */
  private static Answer<Verification> better(Answer<Verification> one, Answer<Verification> other) {
    if (passed(other) || (other instanceof Answer.Failed && !(one instanceof Answer.Failed))) {
      return other;
    }
    return one.map(first -> other.found().map(first::or).orElse(first));
  }

  private static boolean passed(Answer<Verification> answer) {
    return answer.found().filter(Verification::passed).isPresent();
  }

  private static LookupException tooMany() {
    return LookupException.permanent(
        "lists more than " + MAX_SIGNATURES + " signatures for the image");
  }

  private CompletableFuture<Answer<Verification>> failed(LookupException why) {
    return completedFuture(why.asAnswer(digest.repository().registry()));
  }
}
