package dev.podwright.files;

import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import dev.podwright.workload.TemplatePath;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The file in which a platform team declares its own workload kinds. */
public final class WorkloadKindsFile {
  private static final String STEP = "(\\*|[\\w-]+(\\[])?)";

  record Content(@Required @Size(max = 100) List<Entry> workloadKinds) {}

  record Entry(
      @Required String apiVersion,
      @Required String kind,
      @Required String plural,
      @Required @Size(min = 1, max = 20) List<String> templates) {}

  private WorkloadKindsFile() {}

  /** The standard kinds, and those of the file. */
  public static WorkloadKinds load(Path file) {
    List<WorkloadKind> declared = new ArrayList<>();
    SettingsFile.read(
        file,
        Content.class,
        "workloadKinds: []",
        (content, problems) ->
            content.workloadKinds().forEach(entry -> declare(entry, declared, problems)));
    // A release may learn an operator's kind that a team has declared.
    declared.removeIf(kind -> standard(kind.resource()).isPresent());
    return WorkloadKinds.STANDARD.with(declared);
  }

  private static void declare(Entry entry, List<WorkloadKind> declared, List<Problem> problems) {
    String at = "workloadKinds[" + declared.size() + "].";
    BiConsumer<String, String> refuse = (field, why) -> problems.add(new Problem(at + field, why));
    var resource = new Resource(entry.apiVersion(), entry.kind(), entry.plural());
    if (!entry.apiVersion().matches("[-a-z0-9.]+/[a-z0-9]+")) {
      refuse.accept("apiVersion", "is not a group and a version. Write it as example.com/v1.");
    } else if (new WorkloadKinds(declared).find(resource.group(), entry.kind()).isPresent()
        || standard(resource).filter(WorkloadKind::isBuiltIn).isPresent()) {
      refuse.accept("kind", Text.quote(entry.kind()) + " is known already. Remove this entry.");
    }
    if (!entry.kind().matches("[A-Za-z][-A-Za-z0-9]*")) {
      refuse.accept("kind", "is not a kind's name. See `kubectl api-resources`.");
    }
    if (!entry.plural().matches("[-a-z0-9]+")) {
      refuse.accept("plural", "is not a resource's name. See `kubectl api-resources`.");
    }
    for (int i = 0; i < entry.templates().size(); i++) {
      if (!entry.templates().get(i).matches("(?=.{1,300}$)" + STEP + "(\\." + STEP + ")*")) {
        refuse.accept(
            "templates[" + i + "]",
            "is not a path to a pod template. Write it as spec.roles[].template, or spec.replicas.*.template.");
      }
    }
    List<TemplatePath> templates =
        entry.templates().stream().distinct().map(TemplatePath::declared).toList();
    declared.add(new WorkloadKind(resource, WorkloadKind.Nature.OPERATED, templates));
  }

  private static Optional<WorkloadKind> standard(Resource resource) {
    return WorkloadKinds.STANDARD.find(resource.group(), resource.kind());
  }
}
