package dev.podwright.feature.hooks;

import dev.podwright.api.StartupHookSpec.OnUnknownEntrypoint;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Finding.Level;
import dev.podwright.engine.Helper;
import dev.podwright.engine.PodReview;
import dev.podwright.image.ImageReference;
import dev.podwright.json.Edits;
import dev.podwright.json.Json;
import dev.podwright.policy.Hook;
import dev.podwright.workload.Container;
import dev.podwright.workload.ImageField;
import dev.podwright.workload.PodTemplate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Checks that a pod has its hooks, and that nothing of the submitter's can alter or hide them or
 * its verified code.
 */
record HookCheck(PodReview review, Helper helper) {
  void run() {
    PodTemplate pod = review.pod();
    Map<String, Container> stored =
        review.stored().map(PodTemplate::containersByName).orElse(Map.of());
    boolean hasHooks = !HelperContainer.in(pod).isMissingNode();
    for (Container container : hasHooks ? pod.allContainers() : List.<Container>of()) {
      Container storedContainer = stored.get(container.name());
      if (storedContainer != null) {
        checkImageChange(container, storedContainer);
      } else if (Helper.isReserved(container)) {
        checkHelper(container);
      } else {
        checkCannotInterfere(container);
      }
    }
    if (!review.isMutating() && review.stored().isEmpty() && !pod.isWindows()) {
      HookPlan plan = HookPlan.of(pod);
      pod.containers(Container.Role.REGULAR)
          .forEach(container -> checkHooksPresent(container, plan));
    }
  }

  /**
   * Goes by the hooks' names and not their text, which the mutating webhook has just written. So an
   * edit to a hook between the two webhooks fails no request.
   */
  private void checkHooksPresent(Container container, HookPlan plan) {
    boolean hasNoCommand = Wrapper.ownCommand(container).isEmpty();
    if (hasNoCommand
        && ImageReference.tryParse(container.image().value()).filter(review::forbids).isPresent()) {
      return; // Its entrypoint was never read, and the image check says why.
    }
    if (container.mounts(Helper.sourceMount(container))
        && !(Wrapper.wraps(container) && plan.givesCodeTo(container.name()))) {
      deny(
          container.path(),
          container.name(),
          "would start without its source bundle",
          Finding.NOT_MUTATED);
    }
    for (Hook hook : HookFeature.enforcedHooks(review, container)) {
      boolean maySkip = hasNoCommand && hook.onUnknownEntrypoint() == OnUnknownEntrypoint.Skip;
      if (!maySkip && !(Wrapper.wraps(container) && plan.runs(hook, container.name()))) {
        review.report(
            new Finding(
                Level.DENY,
                hook.id(),
                container.path(),
                container.name(),
                "would start without this hook",
                Finding.NOT_MUTATED));
      }
    }
  }

  /**
   * During an upgrade, the replica that injected the helper may know another version of its image.
   */
  private void checkHelper(Container container) {
    String image = container.image().value();
    boolean imagePasses =
        image.equals(helper.image())
            || ImageReference.tryParse(image)
                .filter(
                    found ->
                        found.isOfSameRepository(ImageReference.parse(helper.image()))
                            || !review.forbids(found))
                .isPresent();
    if (!imagePasses || !container.command().equals(HelperContainer.COMMAND)) {
      deny(
          container.image().path(),
          image,
          "is in a container that bears Podwright's name and is not Podwright's",
          Finding.NOT_MUTATED);
    }
    for (String name : List.of(Wrapper.VOLUME, Helper.SOURCE_VOLUME)) {
      JsonNode volume = Edits.named(review.pod().spec().path("volumes"), name);
      if (!volume.path("emptyDir").isObject()
          && (name.equals(Wrapper.VOLUME) || !volume.isMissingNode())) {
        deny(
            review.pod().prefix() + "spec.volumes",
            name,
            "must be an emptyDir",
            Finding.NOT_MUTATED);
      }
    }
  }

  private void checkImageChange(Container container, Container stored) {
    ImageField image = container.image();
    if (image.value().equals(stored.image().value())) {
      return;
    }
    if (Helper.isReserved(container)) {
      deny(
          image.path(),
          image.value(),
          "cannot replace the image of a container that Podwright injected",
          "Leave this container as it is.");
    } else if (Wrapper.wraps(stored) && Wrapper.ownCommand(stored).isEmpty()) {
      deny(
          image.path(),
          image.value(),
          "cannot replace an image whose entrypoint was read for the startup hooks",
          "Create the pod anew with this image.");
    }
  }

  private void checkCannotInterfere(Container container) {
    if (container.name().equals(Helper.CONTAINER)) {
      deny(
          container.path() + ".name",
          container.name(),
          "is reserved for Podwright",
          "Choose another name.");
    }
    if (Json.text(container.node(), "targetContainerName").equals(Helper.CONTAINER)) {
      deny(
          container.path() + ".targetContainerName",
          Helper.CONTAINER,
          "would give access to the startup hooks as they are written",
          "Target one of your own containers.");
    }
    boolean wrapped = Wrapper.wraps(container);
    JsonNode mounts = container.node().path("volumeMounts");
    for (int i = 0; i < mounts.size(); i++) {
      JsonNode mount = mounts.get(i);
      String path = container.path() + ".volumeMounts[" + i + "]";
      String volume = Json.text(mount, "name");
      if (container.role() == Container.Role.REGULAR
          && mount.equals(Helper.sourceMount(container))) {
        continue;
      }
      if ((volume.equals(Wrapper.VOLUME) || volume.equals(Helper.SOURCE_VOLUME))
          && !mount.path("readOnly").booleanValue(false)) {
        deny(
            path + ".name",
            volume,
            "holds "
                + contentOf(volume.equals(Wrapper.VOLUME))
                + ", and cannot be mounted writable",
            "Set readOnly: true, or remove the mount.");
      } else if (wrapped && !mount.equals(Wrapper.mount())) {
        checkOutsideHooks(path + ".mountPath", Json.text(mount, "mountPath"));
      }
    }
    if (wrapped) {
      // The kubelet mounts a writable file at this path.
      checkOutsideHooks(
          container.path() + ".terminationMessagePath",
          Json.text(container.node(), "terminationMessagePath"));
      container
          .node()
          .path("volumeDevices")
          .forEach(
              device ->
                  checkOutsideHooks(
                      container.path() + ".volumeDevices", Json.text(device, "devicePath")));
    }
  }

  private void checkOutsideHooks(String field, String path) {
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : path.split("/", -1)) {
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.addLast(segment);
      }
    }
    String top = "/" + segments.peekFirst();
    if (top.equals(Wrapper.MOUNT_PATH) || top.equals(Helper.SOURCE_PATH)) {
      deny(
          field,
          path,
          "would hide " + contentOf(top.equals(Wrapper.MOUNT_PATH)) + " in " + top,
          "Choose a path outside it.");
    }
  }

  private static String contentOf(boolean hookVolume) {
    return hookVolume ? "the startup hooks" : "the verified code";
  }

  private void deny(String field, String value, String problem, String remedy) {
    review.report(new Finding(Level.DENY, Finding.BUILT_IN, field, value, problem, remedy));
  }
}
