package dev.podwright.images;

import dev.podwright.api.ImagePolicySpec;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Optional;

/**
 * The rules of one policy that depend on what the registry says of an image whose name is allowed.
 */
record RegistryChecks(PodReview review, ImagePolicyResolver images, ImageReport report) {
  void run(CompiledImagePolicy policy, ImageReference image) {
    if (images.isUndecided(report.field())) {
      report.notChecked("is checked in its registry once it is known which that is");
      return;
    }
    if (policy.mustExist()
        && !CuratedPinning.pullPolicy(report.field()).equals("Never")
        && !mayExist(image)) {
      return;
    }
    if (policy.verifies(image)) {
      digestToVerify(image)
          .ifPresent(pinned -> new SignatureCheck(images, report, pinned).run(policy.signatures()));
    }
    policy.endOfLife().ifPresent(action -> checkEndOfLife(image, action));
  }

  private boolean mayExist(ImageReference image) {
    Answer<String> digest = images.digestOf(image);
    if (digest instanceof Answer.Missing) {
      report.missing();
      return false;
    }
    reportUnanswered(digest, "whether it exists");
    return true;
  }

  /**
   * An image with no digest is refused for that, so only the scan goes on to its tag's, which is
   * what the pod's replacement would get.
   */
  private Optional<ImageReference> digestToVerify(ImageReference image) {
    if (image.hasDigest()) {
      return Optional.of(image);
    }
    Answer<String> digest =
        review.workload().plan().scansStored() ? images.digestOf(image) : new Answer.NotChecked<>();
    if (digest.found().isEmpty() && !images.wasRefused(report.field())) {
      report.signaturesNotChecked();
    }
    return digest.found().map(image::pinnedTo);
  }

  private void checkEndOfLife(ImageReference image, ImagePolicySpec.EndOfLife action) {
    Answer<Instant> end = images.endOfLife(image);
    reportUnanswered(end, "whether it is still supported");
    end.found()
        .filter(date -> !date.isAfter(review.now()))
        .ifPresent(
            date -> {
              String problem =
                  "reached its end of life on " + LocalDate.ofInstant(date, ZoneOffset.UTC);
              String remedy = "Move to a newer version or build of it.";
              if (action == ImagePolicySpec.EndOfLife.Deny) {
                report.deny(Finding.Reason.VIOLATION, problem, remedy);
              } else {
                report.warn(Finding.Reason.VIOLATION, problem, remedy);
              }
            });
  }

  /** These rules guard against mistakes, so an outage is no reason to refuse. */
  private void reportUnanswered(Answer<?> answer, String question) {
    if (answer instanceof Answer.NotChecked) {
      report.notChecked("was not looked up to see " + question);
    } else if (answer instanceof Answer.Failed) {
      report.warn(
          Finding.Reason.UNDECIDED,
          "could not be looked up to see " + question + ": " + answer.whyNot(),
          "");
    }
  }
}
