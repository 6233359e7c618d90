package dev.podwright.feature.trainer;

import dev.podwright.api.Annotations;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Finding.Level;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.Submission;
import dev.podwright.image.ImageReference;
import dev.podwright.json.Edits;
import dev.podwright.policy.TrainerRule;
import dev.podwright.text.Text;
import dev.podwright.workload.Container;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.Meta;
import dev.podwright.workload.Owner;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.TrainJobPods;
import dev.podwright.workload.Trainer;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gives the trainer's image to each container named {@code node}, and leaves its command alone. */
public final class TrainerFeature implements Feature {
  /** A container named "node" in one of these is far more likely to be Node.js. */
  private static final Set<String> SERVICES =
      Set.of("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController");

  /** An image, and the policy that asks for it. */
  private record Choice(TrainerRule policy, String image) {}

  @Override
  public void mutate(PodReview review) {
    List<TrainerRule> policies = review.policies(TrainerRule.class);
    Optional<Container> node = node(review);
    warnOfIdleAnnotation(review, policies);
    if (node.isEmpty()) {
      policies.forEach(
          policy -> review.idle(policy, "the pod has no training container named " + Trainer.NODE));
      return;
    }
    ImageField image = node.get().image();
    policies.stream()
        .filter(policy -> choose(review, List.of(policy)).isEmpty())
        .forEach(
            policy ->
                review.idle(
                    policy,
                    policy.mpiOnly() && !isMpi(review)
                        ? "its scope is MPI, and this is no MPI runtime"
                        : "neither it, a TrainJob nor an annotation names an image"));
    // The submitter's own choice was made when the pod was created.
    choose(review, review.enforced(TrainerRule.class))
        .filter(choice -> review.stored().isEmpty() || !choice.policy().image().isEmpty())
        .filter(choice -> !review.standsFor(image.value(), choice.image()))
        .ifPresent(
            choice -> {
              review.replaceImage(image, choice.image());
              review.changedBy(choice.policy());
              if (choice.policy().image().isEmpty()
                  && review.submission().kind().equals(WorkloadKinds.TRAIN_JOB)
                  && !Trainer.image(review.submission().object()).isEmpty()) {
                review.attribute(image.path(), TrainJobPods.IMAGE_FIELD);
              }
            });
    for (TrainerRule trial : policies) {
      if (!trial.enforced()) {
        choose(
                review,
                policies.stream()
                    .filter(policy -> policy.enforced() || policy.equals(trial))
                    .toList())
            .filter(choice -> !review.standsFor(image.value(), choice.image()))
            .ifPresent(
                choice ->
                    review.report(
                        new Finding(
                            Level.of(trial),
                            trial.id(),
                            image.path(),
                            image.value(),
                            "would be replaced by the trainer's image "
                                + Text.quote(choice.image()),
                            "")));
      }
    }
  }

  @Override
  public void check(PodReview review) {
    List<TrainerRule> imposing = review.enforced(TrainerRule.class);
    imposing.removeIf(policy -> policy.image().isEmpty());
    if (!imposing.isEmpty() && !review.isMutating()) {
      node(review)
          .ifPresent(
              node ->
                  choose(review, imposing)
                      .filter(choice -> !review.standsFor(node.image().value(), choice.image()))
                      .ifPresent(
                          choice ->
                              review.report(
                                  new Finding(
                                      Level.DENY,
                                      choice.policy().id(),
                                      node.image().path(),
                                      node.image().value(),
                                      "is not the platform's trainer image "
                                          + Text.quote(choice.image()),
                                      Finding.NOT_MUTATED))));
    }
  }

  /** The container to override, unless an update leaves its image as it is. */
  private static Optional<Container> node(PodReview review) {
    if (review.policies(TrainerRule.class).isEmpty()) {
      return Optional.empty();
    }
    PodTemplate pod = review.pod();
    Submission submission = review.submission();
    boolean service =
        SERVICES.contains(submission.kind().kind())
            || Owner.of(submission.object())
                .filter(owner -> SERVICES.contains(owner.kind()))
                .isPresent();
    return pod.containers(Container.Role.REGULAR).stream()
        .filter(
            container ->
                container.name().equals(Trainer.NODE) && (!service || !annotated(pod).isEmpty()))
        .filter(
            container ->
                review
                    .stored()
                    .filter(
                        stored ->
                            container
                                .image()
                                .value()
                                .equals(stored.imagesByKey().get(Trainer.NODE)))
                    .isEmpty())
        .filter(container -> !review.workload().lineage().isAuxiliary(pod))
        .findFirst();
  }

  /** Of the policies that name an image, the last wins. */
  private static Optional<Choice> choose(PodReview review, List<TrainerRule> policies) {
    String submitted =
        review
            .workload()
            .lineage()
            .trainJob()
            .map(Trainer::image)
            .filter(image -> !image.isEmpty())
            .orElseGet(() -> annotated(review.pod()));
    return policies.stream()
        .filter(policy -> !policy.mpiOnly() || isMpi(review))
        .reduce((earlier, later) -> later.image().isEmpty() ? earlier : later)
        .map(policy -> new Choice(policy, policy.image().isEmpty() ? submitted : policy.image()))
        .filter(choice -> !choice.image().isEmpty());
  }

  /** mpi-operator's pods have keys for ssh too, and no JobSet. */
  private static boolean isMpi(PodReview review) {
    Submission submission = review.submission();
    if (submission.kind().isBlueprint() || submission.kind().equals(WorkloadKinds.TRAIN_JOB)) {
      return Trainer.isMpiRuntime(
          review.workload().lineage().runtime().orElse(submission.object()));
    }
    return Edits.indexOfNamed(review.pod().spec().path("volumes"), Trainer.MPI_VOLUME) >= 0
        && (submission.kind().equals(WorkloadKinds.JOB_SET)
            || Stream.of(submission.object(), review.pod().node())
                .anyMatch(object -> !Meta.label(object, Trainer.JOB_SET_LABEL).isEmpty()));
  }

  private static String annotated(PodTemplate pod) {
    return pod.annotation(Annotations.TRAINER_IMAGE).strip();
  }

  private static void warnOfIdleAnnotation(PodReview review, List<TrainerRule> policies) {
    String image = annotated(review.pod());
    if (image.isEmpty()
        || review.stored().isPresent()
        || review.submission().isMadeByController()) {
      return;
    }
    String field = review.annotationPath(Annotations.TRAINER_IMAGE);
    if (policies.isEmpty()) {
      review.report(
          new Finding(
              Level.WARN,
              Finding.BUILT_IN,
              field,
              image,
              "has no effect, as no TrainerOverride applies to this workload",
              "Ask your platform team for one, or set the image on each container."));
    } else if (ImageReference.tryParse(image).isEmpty()) {
      review.report(
          new Finding(
              Level.DENY,
              Finding.BUILT_IN,
              field,
              image,
              "is not an image reference",
              "Write it as registry/repository:tag."));
    } else if (review.workload().pods().stream()
        .noneMatch(pod -> pod.containersByName().containsKey(Trainer.NODE))) {
      review.report(
          new Finding(
              Level.WARN,
              Finding.BUILT_IN,
              field,
              image,
              "has no effect, as no container is named " + Trainer.NODE,
              "Give that name to the containers that train."));
    }
  }
}
