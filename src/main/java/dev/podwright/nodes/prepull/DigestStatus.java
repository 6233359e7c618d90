package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.CuratedImageStatus;
import dev.podwright.api.PolicyStatus;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.client.Statuses;
import tools.jackson.databind.JsonNode;

/**
 * The digest in force, and how the last check went.
 *
 * @param image the spec.image that this is about
 * @param resolved that image, after rewriting
 * @param digest empty while none has passed
 * @param reason why the last check failed; or empty
 */
record DigestStatus(
    String image, String resolved, String digest, String size, String reason, String message) {
  static final String UP_TO_DATE = "UpToDate";
  static final String POLICY_DENIED = "PolicyDenied";

  static DigestStatus none(String image, String resolved) {
    return new DigestStatus(image, resolved, "", "", "", "");
  }

  /** As a CuratedImage's status records it. */
  static DigestStatus of(JsonNode object) {
    CuratedImageStatus status = Statuses.read(object, CuratedImageStatus.class);
    var stored =
        new DigestStatus(
            requireNonNullElse(status.image(), ""),
            requireNonNullElse(status.resolvedImage(), ""),
            requireNonNullElse(status.digest(), ""),
            requireNonNullElse(status.size(), ""),
            "",
            "");
    return PolicyStatus.Condition.find(status.conditions(), UP_TO_DATE)
        .filter(condition -> "False".equals(condition.status()))
        .map(
            condition ->
                stored.failed(
                    requireNonNullElse(condition.reason(), ""),
                    requireNonNullElse(condition.message(), "")))
        .orElse(stored);
  }

  DigestStatus failed(String why, String explanation) {
    return new DigestStatus(image, resolved, digest, size, why, explanation);
  }

  boolean passed() {
    return reason.isEmpty();
  }

  boolean hasDigest() {
    return !digest.isEmpty();
  }

  /** The image as pods get it. */
  ImageReference pinned() {
    return ImageReference.parse(resolved).pinnedTo(digest);
  }
}
