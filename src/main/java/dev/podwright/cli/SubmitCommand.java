package dev.podwright.cli;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.console.Terminal;
import dev.podwright.k8s.Meta;
import dev.podwright.kube.Cluster;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKinds;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** {@code podwright submit}. */
@Command(
    name = "submit",
    description = "Packs a folder, stages it, and creates a workload that runs it.")
final class SubmitCommand implements Callable<Integer> {
  @Option(
      names = {"-f", "--filename"},
      required = true,
      paramLabel = "PATH",
      description = "The manifests: a file, a folder, or - for standard input. May repeat.")
  private List<String> paths = new ArrayList<>();

  @Option(
      names = "--source",
      required = true,
      paramLabel = "DIR",
      description = "The folder that holds the source.")
  private Path folder = Path.of(".");

  @Option(
      names = "--entrypoint",
      paramLabel = "FILE",
      description = "A file of the source to run in place of the container's command.")
  private String entrypoint = "";

  @Mixin private final PushOptions options = new PushOptions();

  @Mixin private final KindsOption kindsOption = new KindsOption();

  private WorkloadKinds kinds = WorkloadKinds.STANDARD;
  private final Terminal terminal;

  SubmitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    List<Document> objects =
        new Inputs(terminal)
            .manifests(paths).stream().flatMap(document -> document.objects().stream()).toList();
    objects.forEach(Document::requireObject);
    kinds = kindsOption.kinds();
    List<Document> workloads = objects.stream().filter(this::runs).toList();
    if (workloads.isEmpty()) {
      throw new BadInputException(
          Text.printable(String.join(", ", paths))
              + ": holds no workload to run the source. Give -f a Job, a Pod or the like, and check its apiVersion and kind.");
    }
    List<ObjectNode> places = workloads.stream().flatMap(this::annotated).toList();
    try (var push = new Push(terminal, options)) {
      String namespace = namespace(workloads, push.cluster());
      BundleRef bundle = push.pack(folder, claim(places, push.cluster(), namespace));
      for (Document workload : workloads) {
        annotate(workload, bundle);
        requireEntrypoints(workload, push);
      }
      var creator = new Creator(terminal, push.cluster(), namespace);
      // A refusal should come before the upload. Other objects go first, as the claim may be one.
      boolean alone = objects.size() == workloads.size();
      workloads.forEach(workload -> creator.rehearse(workload, alone));
      objects.stream()
          .filter(object -> !runs(object))
          .forEach(object -> creator.createUnlessThere(object, options.dryRun));
      push.stage(namespace, bundle);
      workloads.forEach(workload -> creator.create(workload, options.dryRun));
    }
    return Main.FINE;
  }

  private boolean runs(Document document) {
    return kinds.of(document.root()).filter(kind -> !kind.isBlueprint()).isPresent();
  }

  /** The workload itself, and each of its pod templates. */
  private Stream<ObjectNode> annotated(Document workload) {
    try {
      ObjectNode object = workload.requireObject();
      return Stream.concat(
          Stream.of(object),
          kinds.of(object).orElseThrow().templates(object).stream().map(PodTemplate::node));
    } catch (MalformedWorkloadException e) {
      throw new BadInputException(workload.describe(e.problem()), e);
    }
  }

  private String namespace(List<Document> workloads, Cluster cluster) {
    String chosen = options.namespace;
    for (Document workload : workloads) {
      String own = Meta.namespace(workload.root());
      if (!own.isEmpty() && !chosen.isEmpty() && !own.equals(chosen)) {
        throw new BadInputException(
            workload.describe(
                new Problem(
                    "metadata.namespace",
                    Text.quote(own)
                        + " is not "
                        + Text.quote(chosen)
                        + ", and a bundle is staged in one namespace. Make them agree.")));
      }
      chosen = own.isEmpty() ? chosen : own;
    }
    return chosen.isEmpty() ? cluster.namespace() : chosen;
  }

  private String claim(List<ObjectNode> places, Cluster cluster, String namespace) {
    return Stream.concat(
            Stream.of(options.claim),
            places.stream().map(place -> Meta.annotation(place, Annotations.SOURCE_CLAIM).strip()))
        .filter(name -> !name.isEmpty())
        .findFirst()
        .orElseGet(
            () ->
                Claims.choose(
                    cluster,
                    namespace,
                    places.stream()
                        .flatMap(place -> place.path("spec").path("volumes").valueStream())
                        .map(volume -> Json.text(volume, "persistentVolumeClaim", "claimName"))
                        .collect(Collectors.toSet())));
  }

  /** What the manifest says of another bundle goes, since the job is to run exactly this one. */
  private void annotate(Document workload, BundleRef bundle) {
    Map<String, String> annotations = new LinkedHashMap<>();
    annotations.put(Annotations.SOURCE_BUNDLE, bundle.digest());
    annotations.put(Annotations.SOURCE_CLAIM, bundle.claimName());
    annotations.put(
        Annotations.SOURCE_RECORDS,
        bundle.travels() ? BundleRef.annotation(Map.of(bundle.digest(), bundle)) : "");
    if (!entrypoint.isEmpty()) {
      annotations.put(Annotations.ENTRYPOINT, entrypoint);
    }
    annotated(workload)
        .forEach(place -> annotations.keySet().forEach(key -> Meta.setAnnotation(place, key, "")));
    annotations.forEach((key, value) -> Meta.setAnnotation(workload.requireObject(), key, value));
  }

  private void requireEntrypoints(Document workload, Push push) {
    annotated(workload)
        .map(place -> Annotations.entrypoint(Meta.annotation(place, Annotations.ENTRYPOINT)))
        .filter(file -> !file.isEmpty() && !push.holds(file))
        .findFirst()
        .ifPresent(
            file -> {
              throw new BadInputException(
                  (entrypoint.isEmpty()
                          ? workload.locate("metadata.annotations") + ": " + Annotations.ENTRYPOINT
                          : "--entrypoint")
                      + ": "
                      + Text.quote(file)
                      + " is not among the packed files. Write its path from the top of --source, and check that no ignore rule leaves it out.");
            });
  }
}
