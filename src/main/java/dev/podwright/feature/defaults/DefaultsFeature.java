package dev.podwright.feature.defaults;

import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Finding.Level;
import dev.podwright.engine.Helper;
import dev.podwright.engine.PodReview;
import dev.podwright.json.Json;
import dev.podwright.policy.Defaults;
import dev.podwright.policy.PodField;
import dev.podwright.policy.Policy;
import dev.podwright.text.Text;
import dev.podwright.workload.PodTemplate;
import java.util.Arrays;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Applies PodDefaults. They choose pods as those were submitted; every other policy sees the
 * result.
 */
public final class DefaultsFeature implements Feature {
  @Override
  public void mutate(PodReview review) {
    PodTemplate pod = review.pod();
    if (review.stored().isPresent()) {
      Added.keepStored(pod, review.stored().get());
      return;
    }
    Added earlier = Added.to(pod);
    if (earlier.isEmpty() && review.policies(Defaults.class).isEmpty()) {
      return;
    }
    PodTemplate result = earlier.takenFrom(pod);
    List<Defaults> policies = review.policiesFor(result, Defaults.class);
    List<Layers.Default> filled =
        new Filling(review, result)
            .fill(Layers.merge(policies.stream().filter(Policy::enforced).toList(), result));
    var added = new Added(Json.object());
    for (Layers.Default next : filled) {
      added.note(next.field(), next.value());
      review.changedBy(next.policy());
    }
    // What is there already stays where it is, with whatever the API server has filled in since.
    if (!Arrays.equals(Json.bytes(added.partialPod()), Json.bytes(earlier.partialPod()))
        || !earlier.isWhollyIn(pod)) {
      added.write(result);
      pod.node().removeAll().setAll(result.node());
      filled.forEach(next -> warnOfEnvFrom(review, next, added));
      review.selectAgain();
    }
    policies.stream()
        .filter(policy -> !policy.enforced())
        .forEach(policy -> reportWouldFill(review, policies, policy, added));
  }

  private static void warnOfEnvFrom(PodReview review, Layers.Default next, Added added) {
    PodField field = next.field();
    JsonNode own = added.partialPod();
    if (field.last().field().equals("env")
        && field.sibling("envFrom").in(review.pod().node()).size()
            > field.sibling("envFrom").in(own).size()) {
      review.report(
          new Finding(
              Level.WARN,
              next.policy().id(),
              path(review, field.sibling("envFrom")),
              Json.text(next.value(), "name"),
              "is set by the platform, and hides a variable of that name from envFrom",
              next.locked() ? "" : "To use your own value, set it under env."));
    }
  }

  private static void reportWouldFill(
      PodReview review, List<Defaults> policies, Defaults trial, Added added) {
    PodTemplate bare = added.takenFrom(review.pod());
    new Filling(review, bare)
        .fill(withTrial(policies, trial, bare)).stream()
            .filter(next -> next.policy().equals(trial))
            .forEach(
                next ->
                    review.report(
                        new Finding(
                            Level.of(trial),
                            trial.id(),
                            path(review, next.field()),
                            shown(next.value()),
                            "would be set",
                            "")));
  }

  private static List<Layers.Default> withTrial(
      List<Defaults> policies, Defaults trial, PodTemplate pod) {
    return Layers.merge(
        policies.stream().filter(policy -> policy.enforced() || policy.equals(trial)).toList(),
        pod);
  }

  @Override
  public void check(PodReview review) {

    Added added = Added.to(review.pod());
    if (added.isEmpty() && review.policies(Defaults.class).isEmpty()) {
      return;
    }
    PodTemplate bare = added.takenFrom(review.pod());
    List<Defaults> policies = review.policiesFor(bare, Defaults.class);
    if (policies.stream().noneMatch(Defaults::hasLocks)) {
      return;
    }
    Layers.merge(policies.stream().filter(Policy::enforced).toList(), bare)
        .forEach(next -> checkLock(review, next));
    for (Defaults trial : policies) {
      if (!trial.enforced()) {
        withTrial(policies, trial, bare).stream()
            .filter(
                next -> next.policy().equals(trial) && !Values.isOpen(next.field(), bare.node()))
            .forEach(next -> checkLock(review, next));
      }
    }
  }

  private static void checkLock(PodReview review, Layers.Default lock) {
    JsonNode pod = review.pod().node();
    JsonNode value = lock.field().in(pod);
    if (!lock.locked()
        || !Filling.hasPlace(lock, review.pod())
        || review
            .stored()
            .filter(stored -> lock.field().in(stored.node()).equals(value))
            .isPresent()
        || (lock.field().isContainer()
            ? runsTheSame(review, lock.value(), value)
            : Values.is(value, lock.field(), lock.value()))) {
      return;
    }
    boolean absent = Json.isUnset(value);
    // A variable's value may be a secret, and findings are logged.
    boolean variable = lock.field().last().field().equals("env");
    review.report(
        new Finding(
            Level.of(lock.policy()),
            lock.policy().id(),
            path(review, lock.field()),
            variable || lock.field().isContainer() ? Json.text(lock.value(), "name") : shown(value),
            (absent
                    ? "is missing, and is"
                    : variable ? "has another value, and is" : "is not allowed, as this field is")
                + " locked to "
                + Text.quote(
                    shown(
                        variable && lock.value().has("value")
                            ? lock.value().get("value")
                            : lock.value())),
            !absent
                ? "Remove it, or set it to the platform's value."
                : review.stored().isPresent() ? "Leave it in place." : Finding.NOT_MUTATED));
  }

  private static boolean runsTheSame(PodReview review, JsonNode wanted, JsonNode container) {
    List<String> command = Json.strings(container.path("command"));
    return review.standsFor(Json.text(container, "image"), Json.text(wanted, "image"))
        && Helper.ownCommand(command).equals(Json.strings(wanted.path("command")))
        && Json.strings(container.path("args")).equals(Json.strings(wanted.path("args")));
  }

  private static String path(PodReview review, PodField field) {
    return review.pod().prefix() + field.pathIn(review.pod().node());
  }

  private static String shown(JsonNode value) {
    return value.isString() ? value.stringValue() : Json.isUnset(value) ? "" : value.toString();
  }
}
