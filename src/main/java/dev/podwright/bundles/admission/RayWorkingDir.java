package dev.podwright.bundles.admission;

import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.injection.Injected;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.api.lowlevel.Serialize;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Points a RayJob's {@code working_dir} at the verified copy that each of its nodes has. Ray reads
 * the text as YAML 1.1, so it is edited as a tree of nodes, in which every scalar keeps its
 * spelling.
 */
record RayWorkingDir(PodReview review) {
  private static final String FIELD = "runtimeEnvYAML";
  private static final String KEY = "working_dir";
  private static final String OURS = "file://" + Injected.RAY_PACKAGES + "/";
  private static final int MAX_CHARS = 128 << 10;
  private static final DumpSettings DUMP = DumpSettings.builder().setSplitLines(false).build();

  /** Without a bundle, takes out what an earlier review put in. */
  void set(Optional<BundleRef> bundle) {
    ObjectNode spec = Edits.objectAt(review.workloadObject(), "spec");
    String text = Json.text(spec, FIELD);
    if (bundle.isEmpty() && !text.contains(OURS)) {
      return;
    }
    if (text.length() > MAX_CHARS) {
      deny(
          "is longer than " + MAX_CHARS + " characters",
          "Move long lists into a requirements file.");
      return;
    }
    review.budget().work(text.length());
    try {
      Optional<MappingNode> map = parse(text);
      if (map.isEmpty()) {
        deny("is not a map", "Write it as key: value lines.");
      } else if (setWorkingDir(
          map.get(), bundle.map(found -> OURS + found.hex() + ".zip").orElse(""))) {
        spec.put(FIELD, asStored(write(map.get())));
      }
    } catch (YamlEngineException | StackOverflowError e) {
      deny("is not valid YAML", "Fix it, or remove it.");
    }
  }

  /** Returns whether that changed the map. */
  private boolean setWorkingDir(MappingNode map, String wanted) {
    List<NodeTuple> entries = new ArrayList<>(map.getValue());
    int index = entries.stream().map(entry -> text(entry.getKeyNode())).toList().indexOf(KEY);
    String present = index < 0 ? "" : text(entries.get(index).getValueNode());
    if (present.equals(wanted) || (wanted.isEmpty() && !present.startsWith(OURS))) {
      return false;
    }
    if (!present.isEmpty() && !present.startsWith(OURS)) {
      // Without its value, which may hold a token.
      review.report(
          Finding.warning(Finding.Reason.NO_EFFECT, Finding.BUILT_IN)
              .at("spec." + FIELD, KEY)
              .saying("is replaced by the source bundle", "Remove it."));
    }
    if (index >= 0) {
      entries.remove(index);
    }
    if (!wanted.isEmpty()) {
      entries.add(Math.max(index, 0), new NodeTuple(quoted(KEY), quoted(wanted)));
    }
    map.setValue(entries);
    return true;
  }

  /** The stored text where that says the same, so that re-applying a manifest changes nothing. */
  private String asStored(String text) {
    JsonNode stored = review.submission().stored();
    String earlier = stored == null ? "" : Json.text(stored, "spec", FIELD);
    return earlier.length() <= MAX_CHARS
            && earlier.contains(OURS)
            && parse(earlier).map(RayWorkingDir::write).filter(text::equals).isPresent()
        ? earlier
        : text;
  }

  /** Empty when it is not a map. A text with no value counts as an empty map. */
  private static Optional<MappingNode> parse(String text) {
    Node root = new Compose(LoadSettings.builder().build()).composeString(text).orElse(null);
    if (root == null
        || (root instanceof ScalarNode && Set.of("", "~", "null").contains(text(root)))) {
      return Optional.of(new MappingNode(Tag.MAP, List.of(), FlowStyle.BLOCK));
    }
    return root instanceof MappingNode map ? Optional.of(map) : Optional.empty();
  }

  private static String write(MappingNode map) {
    return map.getValue().isEmpty()
        ? ""
        : new Present(DUMP).emitToString(new Serialize(DUMP).serializeOne(map).iterator());
  }

  private static String text(Node node) {
    return node instanceof ScalarNode scalar ? scalar.getValue() : "";
  }

  private static ScalarNode quoted(String text) {
    return new ScalarNode(Tag.STR, text, ScalarStyle.DOUBLE_QUOTED);
  }

  private void deny(String problem, String remedy) {
    review.report(
        Finding.denial(Finding.Reason.INVALID, Finding.BUILT_IN)
            .at("spec." + FIELD, FIELD)
            .saying(problem + ", so the source bundle cannot become its working_dir", remedy));
  }
}
