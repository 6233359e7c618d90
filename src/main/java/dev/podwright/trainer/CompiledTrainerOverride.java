package dev.podwright.trainer;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.TrainerOverride;
import dev.podwright.api.TrainerOverrideSpec;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import java.util.Optional;

/** A TrainerOverride, ready to apply. An empty {@code image} leaves the choice to the submitter. */
public record CompiledTrainerOverride(@Override Header header, boolean mpiOnly, String image)
    implements Policy {
  public static final PolicyType<TrainerOverrideSpec> TYPE =
      PolicyType.of(
          TrainerOverride.class,
          "traineroverrides",
          TrainerOverrideSpec.class,
          draft -> Optional.of(compile(draft.header(), draft.spec(), draft.checks())),
          PolicyType.Trait.EXCEPTABLE,
          PolicyType.Trait.CHANGES_IMAGES);

  private static CompiledTrainerOverride compile(
      Header header, TrainerOverrideSpec spec, FieldChecks checks) {
    String image = requireNonNullElse(spec.image(), "");
    if (!image.isEmpty()) {
      checks.image(image, "spec.image");
    }
    return new CompiledTrainerOverride(
        header, spec.scope() == TrainerOverrideSpec.Scope.MPI, image);
  }
}
