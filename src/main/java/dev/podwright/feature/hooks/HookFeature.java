package dev.podwright.feature.hooks;

import dev.podwright.api.StartupHookSpec;
import dev.podwright.base.json.JsonSize;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.ImageResolver;
import dev.podwright.engine.PodReview;
import dev.podwright.injection.InitArguments;
import dev.podwright.injection.Injected;
import dev.podwright.injection.Injector;
import dev.podwright.injection.StartupPlan;
import dev.podwright.policy.Applied;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Applies StartupHooks: it decides which of them run in each regular container, and adds those to
 * the pod's start-up plan.
 */
public record HookFeature(PodReview review, StartupPlan startup, ImageResolver images)
    implements Feature {
  /** A Pod or Job that exists keeps the hooks that it was admitted with. */
  @Override
  public void mutate() {
    List<Applied<CompiledStartupHook>> hooks = review.policies(CompiledStartupHook.class);
    if (hooks.isEmpty() || review.stored().isPresent()) {
      return;
    }
    List<Container> containers = review.pod().containers(Container.Role.REGULAR);
    boolean windows = review.pod().isWindows();
    Set<String> running = new HashSet<>();
    for (Container container : containers) {
      for (Applied<CompiledStartupHook> hook : HookOrder.forContainer(hooks, container)) {
        running.add(hook.id());
        add(hook, container, windows);
      }
    }
    for (Applied<CompiledStartupHook> hook : hooks) {
      if (!running.contains(hook.id())) {
        review.skipped(
            hook,
            containers.stream().anyMatch(container -> HookOrder.covers(hook, container))
                ? "another hook replaces it"
                : "it covers none of the pod's containers");
      }
    }
  }

  private void add(Applied<CompiledStartupHook> hook, Container container, boolean windows) {
    if (windows) {
      review.report(
          Finding.warning(Finding.Reason.NO_EFFECT, hook.id())
              .at(container)
              .saying(
                  "starts without this hook, because hooks need Linux and this is a Windows pod"));
    } else {
      review.budget().add(JsonSize.ofText(hook.policy().name()));
      startup.addScript(container, hook.policy().toScript());
      review.describeChange(
          hook,
          () ->
              Optional.of(
                  Finding.change(hook.id())
                      .at(container)
                      .saying("would run this hook before its command")));
    }
  }

  /**
   * Goes by the hooks' names and not their text, which the mutating webhook has just written. So an
   * edit to a hook between the two webhooks fails no request.
   */
  @Override
  public void check() {
    List<Applied<CompiledStartupHook>> hooks = review.policies(CompiledStartupHook.class);
    if (hooks.isEmpty() || review.pod().isWindows()) {
      return;
    }
    if (review.stored().isPresent()) {
      checkNewImages(hooks, review.stored().get());
    } else if (!review.isMutating()) {
      checkPresent(hooks);
    }
  }

  /**
   * A pod that exists cannot be given a hook. So it may not move from an image that an exception
   * covers to one that it does not.
   */
  private void checkNewImages(List<Applied<CompiledStartupHook>> hooks, PodTemplate stored) {
    Map<String, Container> before = stored.containersByName();
    InitArguments arguments = InitArguments.of(stored);
    for (Container container : review.pod().containers(Container.Role.REGULAR)) {
      Container earlier = before.get(container.name());
      if (earlier == null || earlier.image().value().equals(container.image().value())) {
        continue;
      }
      Set<String> wereDue =
          HookOrder.forContainer(hooks, earlier).stream()
              .map(Applied::id)
              .collect(Collectors.toSet());
      for (Applied<CompiledStartupHook> hook : HookOrder.forContainer(hooks, container)) {
        if (!wereDue.contains(hook.id()) && !arguments.runs(hook.policy().name(), earlier)) {
          review.deny(
              hook,
              Finding.denial(Finding.Reason.VIOLATION, hook.id())
                  .at(container.image())
                  .saying(
                      "needs this hook, which the container was created without",
                      "Create the pod anew with this image."));
        }
      }
    }
  }

  private void checkPresent(List<Applied<CompiledStartupHook>> hooks) {
    InitArguments arguments = InitArguments.of(review.pod());
    for (Container container : review.pod().containers(Container.Role.REGULAR)) {
      if (!review.workload().plan().scansStored()
          && Injector.isLeftToImageCheck(container, images)) {
        continue;
      }
      boolean hasNoCommand = Injected.ownCommand(container.command()).isEmpty();
      for (Applied<CompiledStartupHook> hook : HookOrder.forContainer(hooks, container)) {
        boolean maySkip =
            hasNoCommand
                && hook.policy().onUnknownEntrypoint() == StartupHookSpec.OnUnknownEntrypoint.Skip;
        if (!maySkip && !arguments.runs(hook.policy().name(), container)) {
          review.deny(
              hook,
              Finding.denial(Finding.Reason.NOT_MUTATED, hook.id())
                  .at(container)
                  .saying("would start without this hook"));
        }
      }
    }
  }
}
