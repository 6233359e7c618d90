package dev.podwright.nodes.warmup;

import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.engine.Answer;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Node;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Decides which waiting jobs' images are pulled to which nodes. It reads no clock and writes
 * nothing.
 */
final class WaitingJobsPlanner {
  private static final int MAX_LISTED = 50;

  /**
   * What the cluster shows.
   *
   * @param warmups those that have waitingJobs, in order of name
   * @param failedImages those whose pull failed a short while ago
   * @param failedNodes those that refused a pre-pull a short while ago
   * @param slots how many images the chart's cap leaves, beside the curated ones
   */
  record Observed(
      List<CompiledNodeWarmup> warmups,
      Collection<WaitingJob> jobs,
      List<JsonNode> nodes,
      List<PullPod> pods,
      Map<String, Cause> failedImages,
      Set<String> failedNodes,
      int slots,
      List<String> startupTaints) {}

  /** One pod to create. */
  record Pull(String warmup, String image, String node) {}

  /** The pods to create and to delete, and each NodeWarmup's part of its status. */
  record Plan(
      List<Pull> create, List<PullPod> delete, Map<String, NodeWarmupStatus.Prepulls> statuses) {}

  private final Observed observed;
  private final List<WaitingJob> jobs;
  private final Map<List<String>, PullPod> podByImageAndNode = new HashMap<>();
  private final Set<String> busyNodes = new HashSet<>();
  private final Set<String> chosenImages = new HashSet<>();
  private final Set<List<String>> kept = new HashSet<>();
  private final List<Pull> create = new ArrayList<>();

  private WaitingJobsPlanner(Observed observed) {
    this.observed = observed;
    this.jobs = observed.jobs().stream().sorted(WaitingJob.OLDEST_FIRST).toList();
    for (PullPod pod : observed.pods()) {
      podByImageAndNode.put(List.of(pod.image(), pod.node()), pod);
      if (pod.state() == PullPod.State.PULLING || pod.state() == PullPod.State.IMAGE_FAILED) {
        busyNodes.add(pod.node());
      }
    }
  }

  static Plan plan(Observed observed) {
    var planner = new WaitingJobsPlanner(observed);
    Map<String, NodeWarmupStatus.Prepulls> statuses = new HashMap<>();
    List<JsonNode> unclaimed = new ArrayList<>(observed.nodes());
    unclaimed.sort(Comparator.comparing(Meta::name));
    for (CompiledNodeWarmup warmup : observed.warmups()) {
      statuses.put(
          warmup.name(),
          planner.planFor(
              warmup,
              unclaimed.stream()
                  .filter(node -> warmup.selects(Node.of(node)) && planner.takesPulls(warmup, node))
                  .toList()));
      unclaimed.removeIf(node -> warmup.selects(Node.of(node)));
    }
    return new Plan(
        planner.create,
        observed.pods().stream()
            .filter(
                pod -> !pod.isLeaving() && !planner.kept.contains(List.of(pod.image(), pod.node())))
            .toList(),
        statuses);
  }

  /** Kubernetes taints a node that is cordoned or not ready. */
  private boolean takesPulls(CompiledNodeWarmup warmup, JsonNode node) {
    return !observed.failedNodes().contains(Meta.name(node))
        && !Meta.label(node, "kubernetes.io/os").equals("windows")
        && !node.path("diskPressure").booleanValue(false)
        && Node.of(node)
            .hardTaints()
            .allMatch(
                taint ->
                    observed.startupTaints().contains(taint.key())
                        || taint.isToleratedBy(warmup.tolerations()));
  }

  /** What a watch keeps of a node. A heartbeat changes none of it. */
  static ObjectNode trim(ObjectNode node) {
    boolean diskPressure =
        node.at("/status/conditions")
            .valueStream()
            .anyMatch(
                condition ->
                    Json.text(condition, "type").equals("DiskPressure")
                        && Json.text(condition, "status").equals("True"));
    Edits.objectAt(node, "metadata").retain("name", "labels");
    Edits.objectAt(node, "spec").retain("taints");
    Edits.objectAt(node, "status").retain("allocatable");
    return node.put("diskPressure", diskPressure);
  }

  private NodeWarmupStatus.Prepulls planFor(CompiledNodeWarmup warmup, List<JsonNode> nodes) {
    CompiledNodeWarmup.WaitingJobs limits = warmup.waitingJobs().orElseThrow();
    List<NodeWarmupStatus.Image> images = new ArrayList<>();
    List<NodeWarmupStatus.LeftOut> leftOut = new ArrayList<>();
    List<NodeWarmupStatus.LeftOut> later = new ArrayList<>();
    jobs.stream()
        .filter(job -> limits.pods().mayCover(job.namespace()))
        .forEach(
            job ->
                job.whyNone()
                    .ifPresent(
                        cause ->
                            leftOut.add(
                                new NodeWarmupStatus.LeftOut(
                                    "", job.name(), cause.reason(), cause.message()))));
    Map<Placement, List<String>> fitting = new HashMap<>();
    for (ImageTurns.Wanted wanted : ImageTurns.of(jobs, warmup.name())) {
      Optional<Cause> unfit = whyNever(wanted, limits);
      Optional<Cause> noSlot = whyNoSlot(wanted.image(), images.size(), limits);
      if (unfit.isPresent() || noSlot.isPresent()) {
        (unfit.isPresent() ? leftOut : later)
            .add(leftOut(wanted, unfit.or(() -> noSlot).orElseThrow()));
        continue;
      }
      List<String> candidates =
          wanted.needs().stream()
              .map(WaitingJob.Need::placement)
              .distinct()
              .flatMap(
                  placement ->
                      fitting
                          .computeIfAbsent(placement, key -> namesOfFitting(key, nodes))
                          .stream())
              .distinct()
              .toList();
      if (candidates.isEmpty()) {
        leftOut.add(
            leftOut(
                wanted,
                new Cause(
                    "NoNode",
                    "Its pods fit none of the selected nodes that can take a pre-pull. If the pool has taints, list them in spec.tolerations.")));
      } else {
        chosenImages.add(wanted.image());
        images.add(
            new NodeWarmupStatus.Image(
                wanted.image(),
                wanted.oldest().name(),
                place(warmup.name(), wanted.image(), candidates, limits.maxNodes())));
      }
    }
    // Those that only await their turn must not crowd the others out of the list.
    leftOut.addAll(later);
    return new NodeWarmupStatus.Prepulls(
        images.size(), leftOut.size(), images, leftOut.stream().limit(MAX_LISTED).toList());
  }

  private List<String> namesOfFitting(Placement placement, List<JsonNode> nodes) {
    return nodes.stream()
        .filter(node -> placement.fits(node, observed.startupTaints()))
        .map(Meta::name)
        .toList();
  }

  private static NodeWarmupStatus.LeftOut leftOut(ImageTurns.Wanted wanted, Cause cause) {
    return new NodeWarmupStatus.LeftOut(
        wanted.image(), wanted.oldest().name(), cause.reason(), cause.message());
  }

  private Optional<Cause> whyNever(
      ImageTurns.Wanted wanted, CompiledNodeWarmup.WaitingJobs limits) {
    Cause failure = observed.failedImages().get(wanted.image());
    if (failure != null || limits.maxImageBytes().isEmpty()) {
      return Optional.ofNullable(failure);
    }
    Answer<Long> size = wanted.needs().get(wanted.needs().size() - 1).bytes();
    if (size.found().isEmpty()) {
      return Optional.of(
          new Cause(
              JobImages.UNREADABLE,
              "Its size cannot be read without a pull secret: "
                  + size.whyNot()
                  + ". If nodes pull it with their own identity, give Podwright one in its registry settings."));
    }
    return size.found()
        .filter(bytes -> bytes > limits.maxImageBytes().get())
        .map(
            bytes ->
                new Cause(
                    "TooLarge",
                    "It is " + BundleLimits.format(bytes) + ", which is above maxImageSize."));
  }

  private Optional<Cause> whyNoSlot(
      String image, int chosenHere, CompiledNodeWarmup.WaitingJobs limits) {
    if (chosenHere >= limits.maxImages()) {
      return Optional.of(
          new Cause("NoSlot", "Other images are ahead of it, and maxImages is reached."));
    }
    return chosenImages.size() >= observed.slots() && !chosenImages.contains(image)
        ? Optional.of(
            new Cause(
                "NoSlot", "The chart's prepull.maxImages is reached, counting the curated images."))
        : Optional.empty();
  }

  /** Nodes that have a pod keep it. Returns how many have the image, out of how many. */
  private String place(String warmup, String image, List<String> candidates, int maxNodes) {
    int wanted = Math.min(maxNodes, candidates.size());
    List<PullPod> present =
        candidates.stream()
            .flatMap(node -> Stream.ofNullable(podByImageAndNode.get(List.of(image, node))))
            .filter(pod -> !pod.isLeaving())
            .limit(wanted)
            .toList();
    present.forEach(pod -> kept.add(List.of(image, pod.node())));
    List<String> free =
        candidates.stream()
            .filter(
                node ->
                    !busyNodes.contains(node)
                        && !podByImageAndNode.containsKey(List.of(image, node)))
            .limit(wanted - present.size())
            .toList();
    busyNodes.addAll(free);
    free.forEach(node -> create.add(new Pull(warmup, image, node)));
    return present.stream().filter(pod -> pod.state() == PullPod.State.PULLED).count()
        + "/"
        + wanted;
  }
}
