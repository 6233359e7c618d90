package dev.podwright.hooks.client;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.hooks.admission.CompiledStartupHook;
import dev.podwright.injection.StartupScript;
import dev.podwright.k8s.Meta;
import dev.podwright.policy.PolicyCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A hook that is to be tried, from a file.
 *
 * @param script as it was compiled
 */
public record DraftFile(JsonNode spec, StartupScript script) {
  /**
   * Reads the file's one hook.
   *
   * @param name chooses among several; may be empty
   * @throws BadInputException when there is not exactly one, or it has a mistake
   */
  public static DraftFile read(SourceFile file, String name, PolicyCompiler compiler) {
    List<Document> hooks =
        file.objects().stream()
            .filter(
                document ->
                    Stream.of(CompiledStartupHook.TYPE, CompiledStartupHook.NAMESPACE_TYPE)
                        .anyMatch(type -> type.kind().equals(Json.text(document.root(), "kind"))))
            .filter(document -> name.isEmpty() || Meta.name(document.root()).equals(name))
            .toList();
    if (hooks.size() != 1) {
      throw new BadInputException(
          file.name()
              + (hooks.isEmpty()
                  ? ": holds no StartupHook or NamespaceHook"
                      + (name.isEmpty() ? "" : " named " + Text.quote(name))
                      + ". Check its kind and its name."
                  : ": holds " + hooks.size() + " hooks. Choose one with --name."));
    }
    Document document = hooks.get(0);
    ObjectNode object = document.requireObject().deepCopy();
    // A draft runs in the namespace of its pod, whichever it is to be saved in.
    Edits.objectAt(object, "metadata").put("namespace", "draft");
    PolicyCompiler.Result result = compiler.compile(object);
    List<Problem> problems = new ArrayList<>(result.problems());
    problems.addAll(document.repetitions());
    document.refuse(problems);
    return new DraftFile(
        object.path("spec"), ((CompiledStartupHook) result.policy().orElseThrow()).script());
  }

  /** The labels of the nodes that it is meant for. */
  Map<String, String> nodeSelector() {
    Map<String, String> labels = new TreeMap<>(Json.stringMap(spec.at("/match/nodeSelector")));
    labels.putAll(script.onNodes());
    return labels;
  }
}
