package dev.podwright.hooks.admission;

import dev.podwright.api.HookSpec;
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
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Applies StartupHooks and NamespaceHooks: it decides which of them run in each container, and adds
 * those to the pod's start-up plan.
 */
public record HookFeature(PodReview review, StartupPlan startup, ImageResolver images)
    implements Feature {

  @Override
  public void mutate() {

    List<Applied<CompiledStartupHook>> hooks = review.policies(CompiledStartupHook.class);
    if (!hooks.isEmpty()) {
      addSaved(hooks);
    }
    DraftHook.of(review)
        .filter(draft -> !review.pod().isWindows())
        .ifPresent(
            draft ->
                review.pod().containers(Container.Role.REGULAR).stream()
                    .limit(1)
                    .forEach(container -> startup.addScript(container, draft, List.of())));
  }

  private void addSaved(List<Applied<CompiledStartupHook>> hooks) {
    List<Container> containers = Injected.hookable(review.pod());
    boolean windows = review.pod().isWindows();
    Set<String> running = new HashSet<>();
    for (Container container : containers) {
      for (HookOrder.Entry run : new HookOrder(hooks, container).runs()) {
        running.add(run.hook().id());
        add(run, container, windows);
      }
      if (!windows) {
        review.explain(() -> new HookOrder(hooks, container).explain(review, hooks));
      }
    }
    for (Applied<CompiledStartupHook> hook : hooks) {
      if (!running.contains(hook.id())) {
        review.skipped(
            hook,
            containers.stream().anyMatch(container -> HookOrder.selects(hook, container))
                ? "another hook replaces it"
                : "it covers none of the pod's containers");
      }
    }
  }

  private void add(HookOrder.Entry run, Container container, boolean windows) {
    Applied<CompiledStartupHook> hook = run.hook();
    if (windows) {
      review.report(
          Finding.warning(Finding.Reason.NO_EFFECT, hook.id())
              .at(container)
              .saying(
                  "starts without this hook, because hooks need Linux and this is a Windows pod"));
    } else {
      review.budget().add(JsonSize.ofText(hook.policy().name()));
      startup.addScript(
          container,
          hook.policy().script(),
          run.unless().stream().map(other -> other.script().name()).toList());
      review.describeChange(
          hook, change -> change.at(container).saying("would run this hook before its command"));
    }
  }

  /**
   * Compares the hooks' names and not their text, which the mutating webhook has just written. So
   * an edit to a hook between the two webhooks fails no request. A team's own hooks are no rule of
   * the platform's, and are not checked.
   */
  @Override
  public void check() {
    List<Applied<CompiledStartupHook>> hooks =
        review.policies(CompiledStartupHook.class).stream()
            .filter(hook -> hook.policy().isOfCluster())
            .toList();
    if (hooks.isEmpty() || review.pod().isWindows()) {
      return;
    }
    if (review.stored().isPresent()) {
      checkNewImages(hooks, review.stored().get());
    } else if (!review.isMutating()) {
      checkPresent(hooks);
    }
  }

  private static List<Applied<CompiledStartupHook>> due(
      List<Applied<CompiledStartupHook>> hooks, Container container) {
    return new HookOrder(hooks, container).runs().stream().map(HookOrder.Entry::hook).toList();
  }

  /**
   * A pod that exists cannot be given a hook. So it may not move from an image that a hook is not
   * for to one that it is for.
   */
  private void checkNewImages(List<Applied<CompiledStartupHook>> hooks, PodTemplate stored) {
    Map<String, Container> before = stored.containersByName();
    InitArguments arguments = InitArguments.ofPod(stored.node());
    for (Container container : Injected.hookable(review.pod())) {
      Container earlier = before.get(container.name());
      if (earlier == null || container.hasImageOf(earlier)) {
        continue;
      }
      Set<String> wereDue =
          due(hooks, earlier).stream().map(Applied::id).collect(Collectors.toSet());
      for (Applied<CompiledStartupHook> hook : due(hooks, container)) {
        if (!wereDue.contains(hook.id())
            && !arguments.runs(hook.policy().script().name(), earlier)) {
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
    InitArguments arguments = InitArguments.ofPod(review.pod().node());
    for (Container container : Injected.hookable(review.pod())) {
      if (!review.workload().plan().scansStored()
          && Injector.isLeftToImageCheck(container, images)) {
        continue;
      }
      boolean hasNoCommand = Injected.ownCommand(container.command()).isEmpty();
      for (Applied<CompiledStartupHook> hook : due(hooks, container)) {
        boolean maySkip =
            hasNoCommand
                && hook.policy().script().onUnknownEntrypoint()
                    == HookSpec.OnUnknownEntrypoint.Skip;
        if (!maySkip && !arguments.runs(hook.policy().script().name(), container)) {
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
