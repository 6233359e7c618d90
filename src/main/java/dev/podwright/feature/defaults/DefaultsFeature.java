package dev.podwright.feature.defaults;

import dev.podwright.api.Annotations;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.ImageResolver;
import dev.podwright.engine.PodReview;
import dev.podwright.injection.Injected;
import dev.podwright.k8s.PodField;
import dev.podwright.policy.Applied;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.PodTemplate;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Applies PodDefaults. They choose pods as those were submitted; every other policy sees the
 * result.
 */
public record DefaultsFeature(PodReview review, ImageResolver images) implements Feature {
  @Override
  public PodTemplate podToMatch(PodTemplate pod) {
    return DefaultsRecord.of(pod).takenFrom(pod);
  }

  @Override
  public void mutate() {
    PodTemplate pod = review.pod();
    if (review.stored().isPresent()) {
      DefaultsRecord.keepStored(pod, review.stored().get());
      return;
    }
    DefaultsRecord earlier = DefaultsRecord.of(pod);
    if (earlier.isEmpty() && review.policies(CompiledPodDefaults.class).isEmpty()) {
      return;
    }
    PodTemplate result = earlier.takenFrom(pod);
    List<MergedDefaults.Default> filled =
        new DefaultsFiller(review, result)
            .fill(MergedDefaults.merge(review.policies(CompiledPodDefaults.class, result), result));
    var added = new DefaultsRecord(Json.object());
    for (MergedDefaults.Default next : filled) {
      added.note(next.field(), next.value());
      review.changedBy(next.policy().id());
      review.describeChange(
          next.policy(),
          () ->
              Optional.of(
                  Finding.change(next.policy().id())
                      .at(path(next.field()), shown(next.value()))
                      .saying("would be set")));
    }
    // What is there already stays where it is, with whatever the API server has filled in since.
    if (!Arrays.equals(Json.bytes(added.partialPod()), Json.bytes(earlier.partialPod()))
        || !earlier.isWhollyIn(pod)) {
      added.write(result);
      pod.node().removeAll().setAll(result.node());
      filled.forEach(next -> warnOfEnvFrom(next, added));
    }
  }

  /**
   * Whether a PodDefaults decides the container's pull policy, even where the submitter wrote the
   * same value and so the record does not list it.
   */
  public boolean setsPullPolicy(ImageField image) {
    String record = review.pod().annotation(Annotations.DEFAULTS);
    return Stream.concat(
            PodSetting.of(Json.record(record.contains("imagePullPolicy") ? record : "")).stream(),
            review.policies(CompiledPodDefaults.class).stream()
                .flatMap(defaults -> defaults.policy().settings().stream()))
        .flatMap(setting -> setting.forContainers(list -> List.of(image.key())).stream())
        .map(PodSetting::field)
        .anyMatch(
            field ->
                field.last().field().equals("imagePullPolicy")
                    && field.steps().size() == 3
                    && field
                        .container()
                        .filter(
                            container -> container.in(review.pod().node()).equals(image.parent()))
                        .isPresent());
  }

  private void warnOfEnvFrom(MergedDefaults.Default next, DefaultsRecord added) {
    PodField field = next.field();
    JsonNode own = added.partialPod();
    if (field.last().field().equals("env")
        && field.sibling("envFrom").in(review.pod().node()).size()
            > field.sibling("envFrom").in(own).size()) {
      review.report(
          Finding.warning(Finding.Reason.NO_EFFECT, next.policy().id())
              .at(path(field.sibling("envFrom")), Json.text(next.value(), "name"))
              .saying(
                  "is set by the platform, and hides a variable of that name from envFrom",
                  next.locked() ? "" : "To use your own value, set it under env."));
    }
  }

  @Override
  public void check() {
    DefaultsRecord added = DefaultsRecord.of(review.pod());
    if (added.isEmpty() && review.policies(CompiledPodDefaults.class).isEmpty()) {
      return;
    }
    PodTemplate submitted = added.takenFrom(review.pod());
    List<Applied<CompiledPodDefaults>> policies =
        review.policies(CompiledPodDefaults.class, submitted);
    if (policies.stream().anyMatch(defaults -> defaults.policy().hasLocks())) {
      MergedDefaults.merge(policies, submitted).forEach(this::checkLock);
    }
  }

  private void checkLock(MergedDefaults.Default lock) {
    JsonNode pod = review.pod().node();
    JsonNode value = lock.field().in(pod);
    if (!lock.locked()
        || !DefaultsFiller.hasPlace(lock, review.pod())
        || review
            .stored()
            .filter(stored -> lock.field().in(stored.node()).equals(value))
            .isPresent()
        || (lock.field().isContainer()
            ? runsTheSame(lock.value(), value)
            : PodValues.is(value, lock.field(), lock.value()))) {
      return;
    }
    boolean absent = Json.isUnset(value);
    // A variable's value may be a secret, and findings are logged.
    boolean variable = lock.field().last().field().equals("env");
    String problem =
        (absent
                ? "is missing, and is"
                : variable ? "has another value, and is" : "is not allowed, as this field is")
            + " locked to "
            + Text.quote(
                shown(
                    variable && lock.value().has("value")
                        ? lock.value().get("value")
                        : lock.value()));
    boolean notMutated = absent && review.stored().isEmpty();
    review.deny(
        lock.policy(),
        Finding.denial(
                notMutated ? Finding.Reason.NOT_MUTATED : Finding.Reason.VIOLATION,
                lock.policy().id())
            .at(
                path(lock.field()),
                variable || lock.field().isContainer()
                    ? Json.text(lock.value(), "name")
                    : shown(value))
            .saying(
                problem,
                notMutated
                    ? ""
                    : absent
                        ? "Leave it in place."
                        : "Remove it, or set it to the platform's value."));
  }

  private boolean runsTheSame(JsonNode wanted, JsonNode container) {
    List<String> command = Json.strings(container.path("command"));
    return images.resolvesTo(Json.text(wanted, "image"), Json.text(container, "image"))
        && Injected.ownCommand(command).equals(Json.strings(wanted.path("command")))
        && Json.strings(container.path("args")).equals(Json.strings(wanted.path("args")));
  }

  private String path(PodField field) {
    return review.pod().prefix() + field.pathIn(review.pod().node());
  }

  private static String shown(JsonNode value) {
    return value.isString() ? value.stringValue() : Json.isUnset(value) ? "" : value.toString();
  }
}
