package dev.podwright.feature.images;

import dev.podwright.base.text.Text;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.ImageCommands;
import dev.podwright.engine.ImageResolver;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Question;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.Applied;
import dev.podwright.workload.ImageField;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/** What the ImagePolicies in force for one pod make of an image. */
public final class ImagePolicyResolver implements ImageResolver {
  private static final String ISTIO_PLACEHOLDER = "auto";

  private final PodReview review;
  private final Set<String> undecided = new HashSet<>();

  public ImagePolicyResolver(PodReview review) {
    this.review = review;
  }

  List<Applied<CompiledImagePolicy>> policies() {
    return review.policies(CompiledImagePolicy.class);
  }

  RewriteResult rewrite(ImageReference image) {
    return RewriteResult.of(image, policies(), this::digestOf);
  }

  static List<CompiledImagePolicy.Refusal> refusals(
      Applied<CompiledImagePolicy> policy, ImageReference image) {
    return policy.covers(image) ? policy.policy().refusals(image) : List.of();
  }

  /** Whether the policy asks for a digest that the image lacks. */
  static boolean needsDigest(Applied<CompiledImagePolicy> policy, ImageReference image) {
    return policy.policy().pinDigest() && !image.hasDigest() && policy.covers(image);
  }

  @Override
  public boolean resolvesTo(String wanted, String image) {
    Optional<ImageReference> present = ImageReference.tryParse(image);
    return image.equals(wanted)
        || (present.isPresent()
            && ImageReference.tryParse(wanted)
                .filter(
                    asked ->
                        present.get().isOrPins(asked)
                            || present.get().isOrPins(rewrite(asked).image()))
                .isPresent());
  }

  @Override
  public boolean resolvesExactlyTo(String wanted, String image) {
    if (!resolvesTo(wanted, image)) {
      return false;
    }
    Optional<ImageReference> present =
        ImageReference.tryParse(image).filter(ImageReference::hasDigest);
    if (present.isEmpty() || image.equals(wanted)) {
      return true;
    }
    ImageReference asked = ImageReference.parse(wanted);
    ImageReference rewritten = rewrite(asked).image();
    ImageReference tag = present.get().isOrPins(rewritten) ? rewritten : asked;
    if (tag.hasDigest()
        || CuratedPinning.curatedFor(review, this, tag)
            .filter(curated -> curated.digest().equals(present.get().digest()))
            .isPresent()) {
      return true;
    }
    Answer<String> digest = digestOf(tag);
    if (digest instanceof Answer.NotChecked) {
      review.report(
          Finding.notChecked(Finding.BUILT_IN)
              .saying(
                  "the digest in "
                      + Text.quote(image)
                      + " must be the one that its tag has, and that was not looked up"));
      return true;
    }
    return digest.found().filter(present.get().digest()::equals).isPresent();
  }

  @Override
  public boolean isForbidden(ImageReference image) {
    for (Applied<CompiledImagePolicy> policy : policies()) {
      if (!refusals(policy, image).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  void markUndecided(ImageField field) {
    undecided.add(field.key());
  }

  @Override
  public boolean isUndecided(ImageField field) {
    return undecided.contains(field.key());
  }

  @Override
  public boolean isPlaceholder(ImageField field) {
    String image = field.value();
    for (Applied<CompiledImagePolicy> policy : policies()) {
      if (policy.policy().placeholders().contains(image)) {
        return true;
      }
    }
    return image.equals(ISTIO_PLACEHOLDER);
  }

  Answer<String> digestOf(ImageReference image) {
    return askRegistry(image, Question.Digest::new);
  }

  @Override
  public Answer<ImageCommands> commandsOf(ImageReference image) {
    return review.lookUpToWrite(() -> askRegistry(image, Question.Entrypoint::new));
  }

  private <T> Answer<T> askRegistry(
      ImageReference image, BiFunction<ImageReference, PullAccess, Question<T>> question) {
    return review
        .pullAccess()
        .<Answer<T>>map(
            access ->
                isForbidden(image)
                    ? new Answer.Failed<>("an ImagePolicy refuses it", false)
                    : review.ask(question.apply(image.canonical(), access)))
        .orElseGet(Answer.NotChecked::new);
  }
}
