package dev.podwright.registry.lookup;

import static dev.podwright.registry.lookup.Answers.found;
import static dev.podwright.registry.lookup.Answers.then;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.LookupException;
import dev.podwright.registry.Responses;
import dev.podwright.registry.Transport;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Lists an image's OCI referrers, such as signatures: from the referrers API, or else from the
 * fallback tag.
 */
record Attachments(Fetcher fetcher) {
  static final int MAX_PAGES = 20;
  static final int MAX_LISTED = 1000;

  private static final String INDEX = "application/vnd.oci.image.index.v1+json";
  private static final int HEX_DIGITS_IN_TAG = 64;

  /** Only the query of the next page's address is used, so it leads to no other host. */
  private static final Pattern NEXT_PAGE =
      Pattern.compile("<[^<>?]*+\\?([\\w%&=+.~:/*,-]{1,4096}+)>\\s*+;\\s*+rel=\"?next\\b");

  private record Page(List<Attachment> listed, String nextQuery) {}

  /** It is never missing. A registry may have gained the API after a signature went to the tag. */
  CompletableFuture<Answer<List<Attachment>>> of(Key digest) {
    return pages(digest, "", new ArrayList<>(), MAX_PAGES)
        .thenCompose(
            byApi -> {
              if (byApi.isTransientFailure() || !byApi.found().orElse(List.of()).isEmpty()) {
                return completedFuture(byApi);
              }
              Answer<List<Attachment>> none =
                  byApi instanceof Answer.Failed ? byApi : new Answer.Found<>(List.of());
              return underTag(digest)
                  .thenApply(byTag -> byTag instanceof Answer.Missing ? none : byTag);
            });
  }

  private CompletableFuture<Answer<List<Attachment>>> underTag(Key digest) {
    String[] parts = digest.reference().split(":", 2);
    return fetcher.manifest(
        digest.sibling(parts[0] + "-" + parts[1].substring(0, HEX_DIGITS_IN_TAG)),
        body -> listedIn(body, 0));
  }

  private CompletableFuture<Answer<List<Attachment>>> pages(
      Key digest, String query, List<Attachment> listed, int pagesLeft) {
    return then(
        fetcher.fetch(
            digest.sibling(digest.reference() + query),
            HttpMethod.GET,
            "referrers",
            INDEX,
            response -> page(response, listed.size(), pagesLeft)),
        page -> {
          listed.addAll(page.listed());
          return page.nextQuery().isEmpty()
              ? found(listed)
              : pages(digest, page.nextQuery(), listed, pagesLeft - 1);
        });
  }

  private static Page page(Transport.Response response, int listedSoFar, int pagesLeft) {
    Matcher next = NEXT_PAGE.matcher(String.join(",", response.headers().getAll("Link")));
    boolean hasNext = next.find();
    if (hasNext && pagesLeft == 1) {
      throw LookupException.permanent(
          "lists more than " + MAX_PAGES + " pages of artifacts for the image");
    }
    return new Page(listedIn(response.body(), listedSoFar), hasNext ? "?" + next.group(1) : "");
  }

  private static List<Attachment> listedIn(Buffer index, int listedSoFar) {
    JsonNode entries = Responses.json(index).path("manifests");
    if (listedSoFar + entries.size() > MAX_LISTED) {
      throw LookupException.permanent("lists more than " + MAX_LISTED + " artifacts for the image");
    }
    return entries
        .valueStream()
        .map(Attachment::of)
        .filter(attachment -> ImageReference.isDigest(attachment.digest()))
        .toList();
  }
}
