package dev.podwright.registry.lookup;

import static dev.podwright.registry.lookup.Answers.found;
import static dev.podwright.registry.lookup.Answers.then;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.registry.lookup.Manifests.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Follows an index to the image of each architecture. */
record ImageBuilds(Function<String, CompletableFuture<Answer<Manifest>>> byDigest) {
  private static final int MAX_NESTED_INDEXES = 2;

  /** Reads something of each architecture's image. */
  <T> CompletableFuture<Answer<Map<String, T>>> readEach(
      Manifest top, BiFunction<String, Manifest, CompletableFuture<Answer<T>>> read) {
    return then(
        builds(ImageCommands.ANY, top, MAX_NESTED_INDEXES),
        manifests -> {
          List<CompletableFuture<Answer<Map<String, T>>>> pending = new ArrayList<>();
          manifests.forEach(
              (name, build) ->
                  pending.add(then(read.apply(name, build), value -> found(Map.of(name, value)))));
          return merge(pending);
        });
  }

  /** The manifests of the images under {@code top}, which its index lists for this architecture. */
  private CompletableFuture<Answer<Map<String, Manifest>>> builds(
      String architecture, Manifest top, int indexesLeft) {
    if (!top.config().isEmpty()) {
      return found(Map.of(architecture, top));
    }
    if (indexesLeft < 0) {
      return completedFuture(
          new Answer.Failed<>(
              "the image has indexes nested more than " + MAX_NESTED_INDEXES + " deep", false));
    }
    List<CompletableFuture<Answer<Map<String, Manifest>>>> pending = new ArrayList<>();
    for (Map.Entry<String, String> listed : top.children().entrySet()) {
      String narrowed = listed.getKey().equals(ImageCommands.ANY) ? architecture : listed.getKey();
      if (architecture.equals(ImageCommands.ANY) || architecture.equals(narrowed)) {
        pending.add(
            then(
                byDigest.apply(listed.getValue()),
                child -> builds(narrowed, child, indexesLeft - 1)));
      }
    }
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
}
