package dev.podwright.injection;

import static java.util.Objects.requireNonNull;

import dev.podwright.api.Annotations;
import dev.podwright.api.CodeImage;
import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import dev.podwright.workload.Container;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * The two init containers that bring a bundle from its image to {@link InitContainer}, which
 * verifies it. A submitter pushed that image, so nothing in it is run: its container runs the
 * helper's static busybox, has no token, and can write only to the folder for the unverified file.
 */
final class Fetchers {
  /** In the volume of the code. No container can have this name. */
  private static final String FOLDER = ".fetched";

  private Fetchers() {}

  /** {@code init} is the container that follows them. They take its resources and its user. */
  static List<ObjectNode> build(CodeImage code, HelperImage helper, ObjectNode init) {
    ObjectNode tools = like(init, Injected.TOOLS, Wrapper.mount().without("readOnly"));
    ObjectNode fetch =
        like(init, Injected.FETCH, Wrapper.mount(), output())
            .put("image", code.pinned().toString())
            // Otherwise any pod could name code that another tenant's pod left on the node.
            .put("imagePullPolicy", "Always");
    // A file that is cut off here is too large to pass anyway.
    long mebibytes = (helper.maxBundleBytes() >> 19) + helper.maxBundleFiles() / 1000 + 128;
    fetch.set(
        "args",
        Json.array(
            List.of(
                "if=/" + CodeImage.FILE,
                "of=" + Injected.SOURCE_PATH + "/" + CodeImage.FILE,
                "bs=1M",
                "count=" + mebibytes,
                "status=none")));
    return List.of(tools, fetch);
  }

  private static ObjectNode like(ObjectNode init, String name, ObjectNode... mounts) {
    ObjectNode container = init.deepCopy().without(List.of("args", "env"));
    container
        .put("name", name)
        .set("command", Json.array(requireNonNull(Injected.FETCHERS.get(name))));
    // With anything at this path, the ServiceAccount admission plugin adds no token.
    container
        .putArray("volumeMounts")
        .addAll(List.of(mounts))
        .add(Wrapper.mount().put("mountPath", InitContainer.TOKEN_PATH));
    return container;
  }

  private static ObjectNode output() {
    return Injected.mount(Injected.SOURCE_VOLUME, Injected.SOURCE_PATH).put("subPath", FOLDER);
  }

  /** Whether the container copies the code that the pod's annotation names, and does no more. */
  static boolean isFetchAsBuilt(PodTemplate pod, Container fetch) {
    Optional<String> digest =
        ImageReference.tryParse(fetch.image().value()).map(ImageReference::digest);
    return digest.isPresent()
        && digest.equals(
            CodeImage.parse(pod.annotation(Annotations.SOURCE_IMAGE).strip())
                .map(code -> code.pinned().digest()))
        && !pod.annotation(Annotations.SOURCE_BUNDLE).isBlank()
        && fetch.mounts(Wrapper.mount())
        && !fetch.node().has("restartPolicy");
  }
}
