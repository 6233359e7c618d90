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
        (content, problems) -> {
          for (Entry entry : content.workloadKinds()) {
            String at = "workloadKinds[" + declared.size() + "].";
            var resource = new Resource(entry.apiVersion(), entry.kind(), entry.plural());
            if (!entry.apiVersion().matches("[-a-z0-9.]+/[a-z0-9]+")) {
              problems.add(
                  new Problem(
                      at + "apiVersion",
                      "is not a group and a version. Write it as example.com/v1."));
            } else if (new WorkloadKinds(declared).find(resource.group(), entry.kind()).isPresent()
                || standard(resource).filter(WorkloadKind::isBuiltIn).isPresent()) {
              problems.add(
                  new Problem(
                      at + "kind",
                      Text.quote(entry.kind()) + " is known already. Remove this entry."));
            }
            if (!entry.kind().matches("[A-Za-z][-A-Za-z0-9]*")) {
              problems.add(
                  new Problem(at + "kind", "is not a kind's name. See `kubectl api-resources`."));
            }
            if (!entry.plural().matches("[-a-z0-9]+")) {
              problems.add(
                  new Problem(
                      at + "plural", "is not a resource's name. See `kubectl api-resources`."));
            }
            for (int i = 0; i < entry.templates().size(); i++) {
              if (!entry
                  .templates()
                  .get(i)
                  .matches("(?=.{1,300}$)" + STEP + "(\\." + STEP + ")*")) {
                problems.add(
                    new Problem(
                        at + "templates[" + i + "]",
                        "is not a path to a pod template. Write it as spec.roles[].template, or spec.replicas.*.template."));
              }
            }
            declared.add(
                new WorkloadKind(
                    resource,
                    WorkloadKind.Nature.OPERATED,
                    entry.templates().stream().distinct().map(TemplatePath::declared).toList()));
          }
        });
    // A release may learn an operator's kind that a team has declared.
    declared.removeIf(kind -> standard(kind.resource()).isPresent());
    return WorkloadKinds.STANDARD.with(declared);
  }

  private static Optional<WorkloadKind> standard(Resource resource) {
    return WorkloadKinds.STANDARD.find(resource.group(), resource.kind());
  }
}
