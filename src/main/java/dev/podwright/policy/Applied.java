package dev.podwright.policy;

import dev.podwright.api.Mode;
import dev.podwright.image.ImageReference;
import java.util.List;
import java.util.Optional;

/**
 * A policy as it applies to one pod, once exceptions are taken into account. Exceptions that name
 * images split a policy into two of these: one for those images, which is lifted, and one for all
 * others.
 *
 * @param exceptions the unexpired ones that select the pod and name the policy
 * @param lifted whether this is the part that the exceptions lift
 */
public record Applied<P extends Policy>(
    P policy, List<CompiledPolicyException> exceptions, boolean lifted) {

  public String id() {
    return policy.id();
  }

  public Mode mode() {
    return policy.header().mode();
  }

  public boolean isEnforced() {
    return !lifted && mode() == Mode.Enforce;
  }

  /** Whether this part of the policy is the one that applies to the image. */
  public boolean appliesTo(ImageReference image) {
    return lifted == exceptionFor(image).isPresent();
  }

  /**
   * The same for an image as it is written. No exception can name one that is not a valid
   * reference.
   */
  public boolean appliesTo(String image) {
    return appliesToEveryImage()
        || ImageReference.tryParse(image).map(this::appliesTo).orElse(!lifted);
  }

  public boolean appliesToEveryImage() {
    return lifted
        ? exceptions.stream().anyMatch(CompiledPolicyException::appliesToEveryImage)
        : exceptions.isEmpty();
  }

  /** The first exception that applies to the image. */
  public Optional<CompiledPolicyException> exceptionFor(ImageReference image) {
    for (CompiledPolicyException exception : exceptions) {
      if (exception.appliesTo(image)) {
        return Optional.of(exception);
      }
    }
    return Optional.empty();
  }

  public boolean isSamePartAs(Applied<?> other) {
    return lifted == other.lifted && id().equals(other.id());
  }

  /** The same, for code that knows the policy's class. */
  public <Q extends Policy> Applied<Q> as(Class<Q> type) {
    return new Applied<>(type.cast(policy), exceptions, lifted);
  }
}
