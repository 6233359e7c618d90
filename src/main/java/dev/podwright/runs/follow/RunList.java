package dev.podwright.runs.follow;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.console.Table;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The workloads of a namespace that run a source bundle, the oldest first. */
public record RunList(List<Run> runs, List<String> forbiddenKinds) {
  private static final int COMMIT_CHARS = 12;

  public static RunList of(Cluster cluster, WorkloadKinds kinds, String namespace) {
    List<Run> runs = new ArrayList<>();
    List<String> forbidden = new ArrayList<>();
    for (WorkloadKind kind :
        kinds.all().stream().filter(known -> !known.isTrainingRuntime()).toList()) {
      Consumer<ObjectNode> add =
          object ->
              Optional.of(new Run(kind, object)).filter(RunList::isListed).ifPresent(runs::add);
      // The API server refuses a kind before it looks whether it has that kind.
      if (ApiException.unlessForbidden(() -> cluster.forEach(kind.resource(), namespace, add))
              .isEmpty()
          && (kind.group().isEmpty() || cluster.servesGroup(kind.group()))) {
        forbidden.add(kind.kind());
      }
    }
    runs.sort(Comparator.comparing(RunList::created).thenComparing(Run::name));
    return new RunList(runs, forbidden);
  }

  /** Each Job of a CronJob is a run of its own. Whatever else has an owner is part of one. */
  private static boolean isListed(Run run) {
    return Owner.of(run.object()).filter(owner -> !owner.kind().equals("CronJob")).isEmpty()
        && !run.annotation(Annotations.SOURCE_BUNDLE).isEmpty();
  }

  private static String created(Run run) {
    return Json.text(run.object(), "metadata", "creationTimestamp");
  }

  private static String digest(Run run) {
    return run.recordedBundle()
        .map(BundleRef::digest)
        .orElse(run.annotation(Annotations.SOURCE_BUNDLE));
  }

  public void printTable(PrintStream out) {
    var table = new Table(out, "NAME", "STATE", "CREATED", "COMMIT", "REF", "DIGEST");
    for (Run run : runs) {
      String commit = run.annotation(Annotations.GIT_COMMIT);
      table.add(
          run.name(),
          run.state().name(),
          created(run),
          commit.substring(0, Math.min(commit.length(), COMMIT_CHARS))
              + (run.annotation(Annotations.GIT_DIRTY).equals("true") ? "-dirty" : ""),
          Text.cut(run.annotation(Annotations.GIT_REF), 40),
          Text.cut(digest(run), 253));
    }
    table.flush();
  }

  public JsonNode toJson() {
    ArrayNode list = Json.MAPPER.createArrayNode();
    runs.forEach(
        run ->
            list.addObject()
                .put("name", run.name())
                .put("state", run.state().name())
                .put("created", created(run))
                .put("digest", digest(run))
                .put("commit", run.annotation(Annotations.GIT_COMMIT))
                .put("ref", run.annotation(Annotations.GIT_REF))
                .put("remote", run.annotation(Annotations.GIT_REMOTE))
                .put("dirty", run.annotation(Annotations.GIT_DIRTY).equals("true")));
    return list;
  }
}
