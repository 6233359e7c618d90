package dev.podwright.runs.submit;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.YamlWriter;
import dev.podwright.bundles.client.BundlePush;
import dev.podwright.bundles.client.GitState;
import dev.podwright.k8s.Meta;
import dev.podwright.workload.WorkloadKinds;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects that {@code submit} was given: workloads, which it points at a bundle, and others.
 *
 * @param entrypoint the file that {@code --entrypoint} names; or empty
 * @param launched a file that a command of theirs names, and that must be packed too; or empty
 */
public record SubmittedManifests(
    List<Document> objects, WorkloadKinds kinds, String entrypoint, String launched) {
  /** Refuses manifests with no workload, or with a malformed one. {@code source} names them. */
  public void requireWorkloads(String source) {
    if (workloadsAndTemplates().isEmpty()) {
      throw new BadInputException(
          Text.printable(source)
              + ": holds no workload to run the source. Give -f a Job, a Pod or the like, and check its apiVersion and kind.");
    }
  }

  List<SubmittedWorkload> workloads() {
    return objects.stream().flatMap(object -> asWorkload(object).stream()).toList();
  }

  List<Document> otherObjects() {
    return objects.stream().filter(object -> asWorkload(object).isEmpty()).toList();
  }

  /** The claim that an annotation names. */
  Optional<String> annotatedClaim() {
    return workloadsAndTemplates().stream()
        .map(place -> Meta.annotation(place, Annotations.SOURCE_CLAIM).strip())
        .filter(name -> !name.isEmpty())
        .findFirst();
  }

  Set<String> mountedClaims() {
    return workloadsAndTemplates().stream()
        .flatMap(place -> place.path("spec").path("volumes").valueStream())
        .map(volume -> Json.text(volume, "persistentVolumeClaim", "claimName"))
        .collect(Collectors.toSet());
  }

  private List<ObjectNode> workloadsAndTemplates() {
    return workloads().stream().flatMap(SubmittedWorkload::withTemplates).toList();
  }

  public String toYaml() {
    return objects.stream()
        .map(object -> YamlWriter.write(object.root()))
        .collect(Collectors.joining("---\n"));
  }

  /** Adds the words after {@code --} to each workload's command. */
  public void addArguments(List<String> words) {
    if (!words.isEmpty()) {
      workloads().forEach(workload -> workload.addArguments(words));
    }
  }

  private Optional<SubmittedWorkload> asWorkload(Document document) {
    return kinds
        .of(document.root())
        .filter(kind -> !kind.isTrainingRuntime())
        .map(kind -> new SubmittedWorkload(kind, document));
  }

  /** The one namespace that the flag and the workloads name; empty when none does. */
  String namespace(String flag) {
    String chosen = flag;
    for (SubmittedWorkload workload : workloads()) {
      Document document = workload.document();
      String own = Meta.namespace(document.root());
      if (!own.isEmpty() && !chosen.isEmpty() && !own.equals(chosen)) {
        throw document.mistake(
            "metadata.namespace",
            Text.quote(own)
                + " is not "
                + Text.quote(chosen)
                + ", and a bundle is staged in one namespace. Make them agree.");
      }
      chosen = own.isEmpty() ? chosen : own;
    }
    return chosen;
  }

  /** Replaces any annotations about another bundle, since the job is to run exactly this one. */
  void annotate(SubmittedWorkload workload, BundlePush.Packed packed) {
    BundleRef bundle = packed.bundle();
    Map<String, String> annotations = new LinkedHashMap<>();
    Stream.concat(
            Stream.of(Annotations.SOURCE_CLAIM, Annotations.SOURCE_IMAGE), GitState.KEYS.stream())
        .forEach(key -> annotations.put(key, ""));
    annotations.putAll(packed.annotations());
    annotations.put(
        Annotations.SOURCE_RECORDS,
        bundle.isFetchable() && bundle.image().isEmpty()
            ? BundleRef.annotation(Map.of(bundle.digest(), bundle))
            : "");
    if (!entrypoint.isEmpty()) {
      annotations.put(Annotations.ENTRYPOINT, entrypoint);
    }
    workload
        .withTemplates()
        .forEach(place -> annotations.keySet().forEach(key -> Meta.setAnnotation(place, key, "")));
    annotations.forEach(
        (key, value) -> Meta.setAnnotation(workload.document().requireObject(), key, value));
  }

  void requireEntrypoints(SubmittedWorkload workload, Predicate<String> isPacked) {
    Stream<String> annotated =
        workload.withTemplates().map(place -> Meta.annotation(place, Annotations.ENTRYPOINT));
    for (String file :
        Stream.concat(Stream.of(launched), annotated).map(Annotations::entrypoint).toList()) {
      if (!file.isEmpty() && !isPacked.test(file)) {
        String where =
            (entrypoint + launched).isEmpty()
                ? workload.document().locate("metadata.annotations") + ": " + Annotations.ENTRYPOINT
                : "--entrypoint";
        throw new BadInputException(
            where
                + ": "
                + Text.quote(file)
                + " is not among the packed files. Write its path from the top of --source, and check that no ignore rule leaves it out.");
      }
    }
  }
}
