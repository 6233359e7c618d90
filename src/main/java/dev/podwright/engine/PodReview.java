package dev.podwright.engine;

import dev.podwright.image.ImageReference;
import dev.podwright.policy.ExceptionRule;
import dev.podwright.policy.ImageRules;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.workload.Container;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.Meta;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.Resource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One pod template under review: all that a {@link Feature} may see and do. */
public final class PodReview {
  private final WorkloadReview workload;
  private final Submission submission;
  private final Inquiry inquiry;
  private final PodTemplate pod;
  private final @Nullable PodTemplate stored;
  private final Set<String> unsettledImages = new HashSet<>();
  private final Set<String> replacedImages = new HashSet<>();
  private Policies policies = Policies.NONE;
  private List<ImageRules> enforcedImageRules = List.of();
  private final Set<String> changers = new HashSet<>();
  private final Map<String, String> idle = new HashMap<>();
  private OriginalImages originals = OriginalImages.NONE;
  private boolean selectionIsOpen;
  private @Nullable Code code;

  PodReview(WorkloadReview workload, PodTemplate pod) {
    this.workload = workload;
    this.submission = workload.submission;
    this.inquiry = workload.inquiry;
    this.pod = pod;
    this.stored = workload.immutableVersion(pod);
    if (!workload.onlyAnnotates()) {
      selectAgain();
    }
  }

  /** For a step that has changed what policies select by. */
  public void selectAgain() {
    int earlier = inquiry.obstacles();
    policies = new Selector(workload).covering(pod);
    enforcedImageRules = policies.enforced(ImageRules.class);
    selectionIsOpen |= inquiry.obstacles() > earlier;
  }

  /** The policies of one type that would apply to another version of this pod. */
  public <P extends Policy> List<P> policiesFor(PodTemplate version, Class<P> type) {
    return new Selector(workload).covering(version).ofType(type);
  }

  public WorkloadReview workload() {
    return workload;
  }

  public Submission submission() {
    return submission;
  }

  public PodTemplate pod() {
    return pod;
  }

  /** On an update of a Pod or Job, its stored template. Only what differs from that is judged. */
  public Optional<PodTemplate> stored() {
    return Optional.ofNullable(stored);
  }

  /** The policies of one type that apply to this pod, in order. */
  public <P extends Policy> List<P> policies(Class<P> type) {
    return policies.ofType(type);
  }

  /** Those of them whose mode is Enforce. */
  public <P extends Policy> List<P> enforced(Class<P> type) {
    return policies.enforced(type);
  }

  public List<ImageRules> enforcedImageRules() {
    return enforcedImageRules;
  }

  /** Whether the features' changes are made in this review, or the pod is judged as it came. */
  public boolean isMutating() {
    return workload.isMutating();
  }

  public Stage stage() {
    return workload.stage;
  }

  /** The field in which the submitter wrote one of the pod's annotations. */
  public String annotationPath(String key) {
    return Meta.annotation(submission.object(), key).equals(pod.annotation(key))
        ? "metadata.annotations." + key
        : pod.annotationPath(key);
  }

  /** The bundle that an earlier step has chosen for the pod. */
  public Optional<Code> code() {
    return Optional.ofNullable(code);
  }

  public void setCode(Code chosen) {
    code = chosen;
  }

  /** Another object of the pod's namespace. */
  public Answer<JsonNode> lookUp(Resource resource, String name) {
    return ask(new Question.Stored(resource, submission.namespace(), name, ""));
  }

  public <T> Answer<T> ask(Question<T> question) {
    return inquiry.ask(question);
  }

  /** The submitter's images, less those that an update leaves as they are stored. */
  public List<ImageField> submittedImages() {
    Map<String, String> unchanged = stored == null ? Map.of() : stored.imagesByKey();
    List<ImageField> images = pod.images();
    for (Container container : pod.containers(Container.Role.INIT)) {
      if (Helper.isReserved(container)) {
        images.removeIf(image -> image.isOf(container));
      }
    }
    images.removeIf(image -> image.value().equals(unchanged.get(image.key())));
    return images;
  }

  /** What the pod says an image was before it was rewritten. Good for messages only. */
  public Optional<String> claimedOriginal(ImageField image) {
    originals = originals.rereadIfChanged(pod);
    return replacedImages.contains(image.key())
        ? Optional.empty()
        : originals.submitted(image.key(), image.value());
  }

  /** Puts in another image altogether, which later steps treat as if it had been submitted. */
  public void replaceImage(ImageField field, String image) {
    field.set(image);
    replacedImages.add(field.key());
  }

  /** Whether an image is {@code wanted}, as that is or as it is after rewriting and pinning. */
  public boolean standsFor(String image, String wanted) {
    Optional<ImageReference> present = ImageReference.tryParse(image);
    return image.equals(wanted)
        || (present.isPresent()
            && ImageReference.tryParse(wanted)
                .filter(
                    asked ->
                        present.get().isOrPins(asked)
                            || present
                                .get()
                                .isOrPins(Rewriting.of(asked, enforcedImageRules, this).image()))
                .isPresent());
  }

  /** Findings about a field name the one in which the submitter wrote its value. */
  public void attribute(String field, String written) {
    inquiry.rename(field, written);
  }

  /** Whether an enforced policy refuses the image. Its registry is then never contacted. */
  public boolean forbids(ImageReference image) {
    for (ImageRules rules : enforcedImageRules) {
      if (!rules.refusals(image).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  public Answer<String> digestOf(ImageReference image) {
    return askRegistry(image, Question.Digest::new);
  }

  public Answer<ImageCommands> commandsOf(ImageReference image) {
    return askRegistry(image, Question.Entrypoint::new);
  }

  private <T> Answer<T> askRegistry(
      ImageReference image, BiFunction<ImageReference, PullAccess, Question<T>> question) {
    // A blueprint has no pull secrets yet, and may not keep its image.
    if (selectionIsOpen || submission.kind().isBlueprint()) {
      return new Answer.NotChecked<>();
    }
    return forbids(image)
        ? new Answer.Failed<>("an ImagePolicy refuses it", false)
        : inquiry.ask(
            question.apply(image.canonical(), PullAccess.of(submission.namespace(), pod)));
  }

  /** Notes that a look-up has yet to decide the image's name, so that nothing is built on it. */
  public void markUnsettled(ImageField image) {
    unsettledImages.add(image.key());
  }

  public boolean isUnsettled(ImageField image) {
    return unsettledImages.contains(image.key());
  }

  /** Notes that the pod has this policy's changes. */
  public void changedBy(Policy policy) {
    changers.add(policy.id());
  }

  public Set<String> changers() {
    return changers;
  }

  /** Notes why a policy that selects the pod has no part in it, as a clause. */
  public void idle(Policy policy, String why) {
    idle.put(policy.id(), why);
  }

  Optional<String> whyIdle(Policy policy) {
    return policy instanceof ExceptionRule exception && exception.hasExpired(inquiry.now())
        ? Optional.of("it expired at " + exception.expiresAt().orElseThrow())
        : Optional.ofNullable(idle.get(policy.id()));
  }

  /** Names the exception that lifts the finding's policy, or that did until it expired. */
  public void report(Finding finding) {
    boolean lifted = finding.level() == Finding.Level.EXCEPTED;
    Optional<ImageReference> image =
        lifted || finding.level() == Finding.Level.DENY
            ? ImageReference.tryParse(finding.value())
            : Optional.empty();
    inquiry.report(
        policies.ofType(ExceptionRule.class).stream()
            .filter(
                exception ->
                    exception.lifts().contains(finding.policy())
                        && exception.hasExpired(inquiry.now()) != lifted)
            .filter(
                exception ->
                    lifted
                        || (finding.level() == Finding.Level.DENY
                            && image.map(exception::covers).orElse(true)))
            .min(Comparator.comparing(exception -> !image.map(exception::covers).orElse(true)))
            .map(
                exception ->
                    lifted
                        ? finding.liftedBy(exception)
                        : finding.noting(
                            exception.id()
                                + " expired at "
                                + exception.expiresAt().orElseThrow()
                                + "."))
            .orElse(finding));
  }
}
