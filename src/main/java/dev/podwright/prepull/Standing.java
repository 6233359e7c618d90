package dev.podwright.prepull;

import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.reconcile.Statuses;
import tools.jackson.databind.JsonNode;

/**
 * The digest in force, and how the last check went.
 *
 * @param image the spec.image that this is about
 * @param resolved that image, after rewriting
 * @param digest empty while none has passed
 * @param reason why the last check failed; or empty
 */
record Standing(
    String image, String resolved, String digest, String size, String reason, String message) {
  static final String UP_TO_DATE = "UpToDate";
  static final String POLICY_DENIED = "PolicyDenied";

  static Standing none(String image, String resolved) {
    return new Standing(image, resolved, "", "", "", "");
  }

  static Standing of(JsonNode object) {
    JsonNode status = object.path("status");
    JsonNode checked = Statuses.condition(object, UP_TO_DATE);
    var standing =
        new Standing(
            Json.text(status, "image"),
            Json.text(status, "resolvedImage"),
            Json.text(status, "digest"),
            Json.text(status, "size"),
            "",
            "");
    return Json.text(checked, "status").equals("False")
        ? standing.failed(Json.text(checked, "reason"), Json.text(checked, "message"))
        : standing;
  }

  Standing failed(String why, String explanation) {
    return new Standing(image, resolved, digest, size, why, explanation);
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
