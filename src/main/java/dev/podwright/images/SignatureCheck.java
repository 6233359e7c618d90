package dev.podwright.images;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.text.Text;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.image.ImageReference;
import dev.podwright.signature.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks one image, by its digest, against the {@code verify} entries of one policy. */
record SignatureCheck(ImagePolicyResolver images, ImageReport report, ImageReference image) {
  void run(List<SignatureRule> rules) {
    for (SignatureRule rule : rules) {
      if (rule.covers(image)) {
        check(rule);
      }
    }
  }

  private void check(SignatureRule rule) {
    List<ImageReference> asked = new ArrayList<>(List.of(image));
    Answer<Verification> answer = images.signaturesOf(image, image, rule.trust());
    if (answer instanceof Answer.Failed
        || answer.found().filter(found -> !found.passed()).isPresent()) {
      Optional<ImageReference> source = rule.sourceOf(image);
      if (source.isPresent()) {
        asked.add(source.get());
        answer = better(answer, images.signaturesOf(image, source.get(), rule.trust()));
      }
    }
    if (answer instanceof Answer.Found<Verification> found) {
      if (!found.value().passed()) {
        refuse(found.value(), rule, places(asked));
      }
    } else if (answer instanceof Answer.NotChecked) {
      report.signaturesNotChecked();
    } else if (answer instanceof Answer.Missing) {
      report.missing();
    } else {
      report.deny(
          Finding.Reason.LOOKUP_FAILED,
          "could not be verified, because "
              + answer.whyNot()
              + " (looked in "
              + places(asked)
              + ")",
          Text.sentence(answer.remedyOr("check the image's name and the pod's imagePullSecrets")));
    }
  }

  /** An image is called unsigned only if every place has said so. */
  private static Answer<Verification> better(Answer<Verification> own, Answer<Verification> other) {
    if (!(other instanceof Answer.Found<Verification> found) || found.value().passed()) {
      return other;
    }
    return own.map(verification -> verification.or(found.value()));
  }

  private void refuse(Verification verification, SignatureRule rule, String places) {
    String looked = " (looked in " + places + ")";
    switch (verification.result()) {
      case UNSIGNED ->
          report.deny(
              Finding.Reason.VIOLATION,
              "is unsigned: it has no " + rule.trust().tools() + " signature" + looked,
              "Use a signed image. If this is a copy of one, ask your platform team to copy its signatures too, or to set a signatureSource.");
      case WRONG_SIGNER ->
          report.deny(
              Finding.Reason.VIOLATION,
              "has the wrong signer: " + verification.detail() + looked,
              "Use an image from a signer that the policy trusts.");
      default ->
          report.deny(
              Finding.Reason.VIOLATION,
              "has an invalid signature: " + verification.detail() + looked,
              "Use another build of the image, or have it signed again.");
    }
  }

  private static String places(List<ImageReference> asked) {
    return asked.stream().map(place -> place.canonical().spelling()).collect(joining(" and "));
  }
}
