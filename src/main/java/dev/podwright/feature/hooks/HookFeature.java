package dev.podwright.feature.hooks;

import dev.podwright.api.StartupHookSpec.OnUnknownEntrypoint;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Code;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Finding.Level;
import dev.podwright.engine.Helper;
import dev.podwright.engine.ImageCommands;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import dev.podwright.json.Edits;
import dev.podwright.policy.Hook;
import dev.podwright.workload.Container;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.OperatorCommand;
import dev.podwright.workload.PodTemplate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Wraps the regular containers that have StartupHooks to run, or a source bundle to start in. */
public final class HookFeature implements Feature {
  private static final String INIT_CONTAINERS = Container.Role.INIT.field();

  private final Helper helper;

  public HookFeature(Helper helper) {
    this.helper = helper;
  }

  @Override
  public void mutate(PodReview review) {
    review.stored().ifPresentOrElse(stored -> keepStored(review, stored), () -> inject(review));
  }

  @Override
  public void check(PodReview review) {
    new HookCheck(review, helper).run();
  }

  static List<Hook> enforcedHooks(PodReview review, Container container) {
    return HookOrder.forContainer(review.enforced(Hook.class), container);
  }

  private void inject(PodReview review) {
    PodTemplate pod = review.pod();
    HookPlan earlier = HookPlan.of(pod);
    List<HookPlan.Target> targets = new ArrayList<>();
    for (Container container : pod.containers(Container.Role.REGULAR)) {
      reportWouldRun(review, container);
      Optional<HookPlan.Target> target = target(review, container, earlier);
      target.ifPresentOrElse(found -> Wrapper.wrap(container), () -> Wrapper.unwrap(container));
      target.ifPresent(targets::add);
    }
    targets.forEach(target -> target.hooks().forEach(review::changedBy));
    explainIdleHooks(review);
    for (Container container : pod.containers(Container.Role.INIT)) {
      if (!Helper.isReserved(container)) {
        Wrapper.unwrap(container);
      }
    }
    if (targets.isEmpty()) {
      Edits.removeNamed(pod.spec(), INIT_CONTAINERS, Helper.CONTAINER);
      Edits.removeNamed(pod.spec(), "volumes", Wrapper.VOLUME);
    } else {
      // Last leaves the submitter's init containers their indexes. But where processes are shared,
      // a sidecar that is already running could reach the writable mount through /proc.
      boolean sharesProcesses =
          pod.spec().path("shareProcessNamespace").booleanValue(false)
              || pod.spec().path("hostPID").booleanValue(false);
      Edits.putNamedAt(
          pod.spec(),
          INIT_CONTAINERS,
          HelperContainer.build(helper, review, targets),
          sharesProcesses ? 0 : Integer.MAX_VALUE);
      Edits.putNamed(pod.spec(), "volumes", Wrapper.volume());
    }
    Wrapper.listAsSafeToEvict(pod);
  }

  private static Optional<HookPlan.Target> target(
      PodReview review, Container container, HookPlan earlier) {
    List<Hook> hooks = enforcedHooks(review, container);
    Optional<Code> code =
        review.code().filter(found -> found.containers().contains(container.name()));
    if (hooks.isEmpty() && code.isEmpty()) {
      return Optional.empty();
    }
    if (review.pod().isWindows()) {
      hooks.forEach(
          hook ->
              review.report(
                  new Finding(
                      Level.WARN,
                      hook.id(),
                      container.path(),
                      container.name(),
                      "starts without this hook, because hooks need Linux and this is a Windows pod",
                      "")));
      return Optional.empty();
    }
    if (review.submission().kind().isBlueprint()
        || !OperatorCommand.spellOut(review.pod(), container)) {
      hooks.forEach(
          hook ->
              review.report(
                  new Finding(
                      Level.NOT_CHECKED,
                      hook.id(),
                      container.path(),
                      container.name(),
                      "has its command from an operator, so only the webhook can give it this hook",
                      "")));
      return Optional.empty();
    }
    if (!Wrapper.ownCommand(container).isEmpty()
        || code.filter(found -> found.entrypoints().containsKey(container.name())).isPresent()) {
      return Optional.of(new HookPlan.Target(container, hooks, Optional.empty()));
    }
    Optional<ImageReference> image = ImageReference.tryParse(container.image().value());
    if (image.isPresent()
        && review.forbids(image.get())
        && !review.isUnsettled(container.image())) {
      return Optional.empty(); // The image check denies the pod.
    }
    Answer<ImageCommands> answer =
        image
            .map(found -> readCommands(review, container, found, earlier))
            .orElseGet(() -> new Answer.Failed<>("that is not an image reference", false));
    if (answer instanceof Answer.Found<ImageCommands> found) {
      // The node may hold an older image under this tag, with another entrypoint.
      container.image().set(image.orElseThrow().pinnedTo(found.value().digest()).toString());
      return Optional.of(new HookPlan.Target(container, hooks, Optional.of(found.value())));
    }
    // A template that names no image yet has it filled in later, and its pods are reviewed then.
    if (!container.image().value().isEmpty()) {
      hooks.forEach(
          hook ->
              review.report(
                  unknownEntrypoint(
                      hook.id(), "the hook", hook.onUnknownEntrypoint(), container, answer)));
      code.ifPresent(
          found ->
              review.report(
                  unknownEntrypoint(
                      Finding.BUILT_IN,
                      "the source bundle's set-up",
                      OnUnknownEntrypoint.Deny,
                      container,
                      answer)));
    }
    return Optional.empty();
  }

  private static Answer<ImageCommands> readCommands(
      PodReview review, Container container, ImageReference image, HookPlan earlier) {
    Answer<ImageCommands> answer =
        review.isUnsettled(container.image())
            ? new Answer.NotChecked<>()
            : review.commandsOf(image);
    if (answer instanceof Answer.Found) {
      return answer;
    }
    // A Job's pods must not lose their hooks to a registry outage. Forging this record gains
    // nothing: it only chooses what runs after the hooks, as `command` does.
    return earlier
        .imageCommands(container.name())
        .filter(commands -> commands.digest().equals(image.digest()))
        .<Answer<ImageCommands>>map(Answer.Found::new)
        .orElse(answer);
  }

  private static Finding unknownEntrypoint(
      String policy,
      String what,
      OnUnknownEntrypoint choice,
      Container container,
      Answer<?> answer) {
    ImageField image = container.image();
    if (answer instanceof Answer.NotChecked) {
      return new Finding(
          Level.NOT_CHECKED,
          policy,
          image.path(),
          image.value(),
          "will have its entrypoint read and wrapped, as the container has no command",
          "");
    }
    boolean skip = choice == OnUnknownEntrypoint.Skip;
    String problem =
        "has an entrypoint that could not be read ("
            + answer.whyNot()
            + "), so "
            + what
            + " "
            + (skip ? "is skipped" : "cannot run before it");
    String remedy =
        "Give the container a command, or "
            + (answer.isPassingFailure()
                ? "submit it again shortly."
                : "check the image's name and the pod's imagePullSecrets.");
    return new Finding(
        skip ? Level.WARN : Level.DENY, policy, image.path(), image.value(), problem, remedy);
  }

  private static void reportWouldRun(PodReview review, Container container) {
    for (Hook hook : review.policies(Hook.class)) {
      if (!hook.enforced() && hook.covers(container) && !review.pod().isWindows()) {
        review.report(
            new Finding(
                Level.of(hook),
                hook.id(),
                container.path(),
                container.name(),
                "would run this hook before its command",
                ""));
      }
    }
  }

  /** A Pod or Job keeps the hooks that it was admitted with, whatever the policies say now. */
  private static void keepStored(PodReview review, PodTemplate stored) {
    PodTemplate pod = review.pod();
    JsonNode submitted = HelperContainer.in(pod);
    JsonNode admitted = HelperContainer.in(stored);
    if (admitted.isMissingNode() && submitted.isMissingNode()) {
      return;
    }
    Map<String, Container> storedContainers = stored.containersByName();
    for (Container container : pod.allContainers()) {
      Container storedContainer = storedContainers.get(container.name());
      if (storedContainer != null && !Helper.isReserved(container)) {
        Wrapper.keepStored(container, storedContainer);
      }
    }
    Wrapper.keepStoredItems(pod.spec(), stored.spec(), "volumes", Helper.VOLUMES);
    Wrapper.listAsSafeToEvict(pod);
    // A new image for the helper is left in, for the check to refuse.
    if (admitted.isMissingNode()
        || submitted.isMissingNode()
        || submitted.path("image").equals(admitted.path("image"))) {
      Wrapper.keepStoredItems(
          pod.spec(), stored.spec(), INIT_CONTAINERS, List.of(Helper.CONTAINER));
    }
    if (!submitted.isMissingNode() && !submitted.path("args").equals(admitted.path("args"))) {
      review.report(
          new Finding(
              Level.WARN,
              Finding.BUILT_IN,
              pod.prefix() + "spec." + INIT_CONTAINERS,
              Helper.CONTAINER,
              "keeps the hooks that the workload was admitted with",
              "To get the current hooks, create the workload anew."));
    }
  }

  private static void explainIdleHooks(PodReview review) {
    List<Container> containers = review.pod().containers(Container.Role.REGULAR);
    for (Hook hook : review.policies(Hook.class)) {
      if (hook.enforced() && !review.changers().contains(hook.id())) {
        if (containers.stream().noneMatch(hook::covers)) {
          review.idle(hook, "it covers none of the pod's containers");
        } else if (containers.stream()
            .noneMatch(container -> enforcedHooks(review, container).contains(hook))) {
          review.idle(hook, "another hook replaces it");
        }
      }
    }
  }
}
