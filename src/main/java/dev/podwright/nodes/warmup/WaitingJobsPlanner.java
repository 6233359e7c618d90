package dev.podwright.nodes.warmup;

import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.engine.Answer;
import dev.podwright.k8s.Cause;
import dev.podwright.k8s.Node;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.nodes.warmup.PullPod.ImageOnNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Decides which waiting jobs' images are pulled to which nodes. It reads no clock and writes
 * nothing.
 */
final class WaitingJobsPlanner {
  private static final int MAX_LISTED = 50;
  private static final String NO_SLOT = "NoSlot";
  private static final Cause NO_NODE =
      new Cause(
          "NoNode",
          "Its pods fit none of the selected nodes that can take a pre-pull. If the pool has taints, list them in spec.tolerations.");

  /**
   * What the cluster shows.
   *
   * @param warmups in order of name. Of those with waitingJobs, the first to select a node has it
   * @param failedImages those whose pull failed a short while ago
   * @param failedNodes those that refused a pre-pull a short while ago
   * @param slots how many images the chart's cap leaves, beside the curated ones
   */
  record Observed(
      List<CompiledNodeWarmup> warmups,
      Collection<WaitingJob> jobs,
      List<Node> nodes,
      List<PullPod> pods,
      Map<String, Cause> failedImages,
      Set<String> failedNodes,
      int slots,
      List<String> startupTaints) {}

  /** One pod to create. */
  record Pull(CompiledNodeWarmup warmup, String image, String node) {}

  /** The pods to create and to delete, and each NodeWarmup's part of its status. */
  record Plan(
      List<Pull> create, List<PullPod> delete, Map<String, NodeWarmupStatus.Prepulls> statuses) {}

  private final Observed observed;
  private final List<WaitingJob> jobs;
  private final Map<ImageOnNode, PullPod> pods = new HashMap<>();

  /** A node pulls one image at a time. */
  private final Set<String> busyNodes = new HashSet<>();

  private final Set<String> chosenImages = new HashSet<>();
  private final Set<ImageOnNode> kept = new HashSet<>();
  private final List<Pull> create = new ArrayList<>();

  private WaitingJobsPlanner(Observed observed) {
    this.observed = observed;
    this.jobs = observed.jobs().stream().sorted(WaitingJob.OLDEST_FIRST).toList();
    for (PullPod pod : observed.pods()) {
      pods.put(pod.target(), pod);
      if (pod.state() == PullPod.State.PULLING || pod.state() == PullPod.State.IMAGE_FAILED) {
        busyNodes.add(pod.node());
      }
    }
  }

  static Plan plan(Observed observed) {
    var planner = new WaitingJobsPlanner(observed);
    Map<String, NodeWarmupStatus.Prepulls> statuses = new HashMap<>();
    List<Node> unclaimed = new ArrayList<>(observed.nodes());
    unclaimed.sort(Comparator.comparing(Node::name));
    for (CompiledNodeWarmup warmup : observed.warmups()) {
      if (warmup.waitingJobs().isPresent()) {
        List<Node> nodes =
            unclaimed.stream().filter(node -> planner.takesPulls(warmup, node)).toList();
        statuses.put(warmup.name(), planner.planFor(warmup, nodes));
        unclaimed.removeIf(warmup::selects);
      }
    }
    List<PullPod> delete = new ArrayList<>(observed.pods());
    delete.removeIf(pod -> pod.isBeingDeleted() || planner.kept.contains(pod.target()));
    return new Plan(planner.create, delete, statuses);
  }

  /** Kubernetes taints a node that is cordoned or not ready. */
  private boolean takesPulls(CompiledNodeWarmup warmup, Node node) {
    return warmup.selects(node)
        && !observed.failedNodes().contains(node.name())
        && !"windows".equals(node.labels().get("kubernetes.io/os"))
        && node.problems().stream().noneMatch(problem -> problem.isTrue("DiskPressure"))
        && node.hardTaints()
            .filter(taint -> !observed.startupTaints().contains(taint.key()))
            .allMatch(taint -> taint.isToleratedBy(warmup.tolerations()));
  }

  private NodeWarmupStatus.Prepulls planFor(CompiledNodeWarmup warmup, List<Node> nodes) {
    CompiledNodeWarmup.WaitingJobs limits = warmup.waitingJobs().orElseThrow();
    List<NodeWarmupStatus.Image> images = new ArrayList<>();
    List<NodeWarmupStatus.LeftOut> leftOut = new ArrayList<>();
    for (WaitingJob job : jobs) {
      if (job.whyNone().isPresent() && limits.pods().maySelectIn(job.namespace())) {
        leftOut.add(leftOut("", job, job.whyNone().get()));
      }
    }
    Map<Placement, List<String>> fitting = new HashMap<>();
    for (ImageTurns.Wanted wanted : ImageTurns.of(jobs, warmup.name())) {
      String image = wanted.image();
      Optional<Cause> whyNot =
          whyNever(wanted, limits).or(() -> whyNoSlot(image, images.size(), limits));
      List<String> candidates = whyNot.isEmpty() ? candidates(wanted, nodes, fitting) : List.of();
      if (candidates.isEmpty()) {
        leftOut.add(leftOut(image, wanted.oldest(), whyNot.orElse(NO_NODE)));
      } else {
        chosenImages.add(image);
        String progress = place(warmup, image, candidates, limits.maxNodes());
        images.add(new NodeWarmupStatus.Image(image, wanted.oldest().name(), progress));
      }
    }
    // Those that only await their turn must not crowd the others out of the list.
    leftOut.sort(Comparator.comparing(entry -> entry.reason().equals(NO_SLOT)));
    return new NodeWarmupStatus.Prepulls(
        images.size(), leftOut.size(), images, leftOut.stream().limit(MAX_LISTED).toList());
  }

  /**
   * The nodes that any of the image's jobs could run on. {@code fitting} remembers them by
   * placement.
   */
  private List<String> candidates(
      ImageTurns.Wanted wanted, List<Node> nodes, Map<Placement, List<String>> fitting) {
    Function<Placement, List<String>> find =
        placement ->
            nodes.stream()
                .filter(node -> placement.fits(node, observed.startupTaints()))
                .map(Node::name)
                .toList();
    return wanted.needs().stream()
        .map(WaitingJob.Need::placement)
        .distinct()
        .flatMap(placement -> fitting.computeIfAbsent(placement, find).stream())
        .distinct()
        .toList();
  }

  private static NodeWarmupStatus.LeftOut leftOut(String image, WaitingJob job, Cause cause) {
    return new NodeWarmupStatus.LeftOut(image, job.name(), cause.reason(), cause.message());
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
    long bytes = size.found().get();
    String message = "It is " + BundleLimits.format(bytes) + ", which is above maxImageSize.";
    return bytes > limits.maxImageBytes().get()
        ? Optional.of(new Cause("TooLarge", message))
        : Optional.empty();
  }

  private Optional<Cause> whyNoSlot(
      String image, int chosenHere, CompiledNodeWarmup.WaitingJobs limits) {
    if (chosenHere >= limits.maxImages()) {
      return Optional.of(
          new Cause(NO_SLOT, "Other images are ahead of it, and maxImages is reached."));
    }
    return chosenImages.size() >= observed.slots() && !chosenImages.contains(image)
        ? Optional.of(
            new Cause(
                NO_SLOT, "The chart's prepull.maxImages is reached, counting the curated images."))
        : Optional.empty();
  }

  /** Nodes that have a pod keep it. Returns how many have the image, out of how many. */
  private String place(
      CompiledNodeWarmup warmup, String image, List<String> candidates, int maxNodes) {
    int wanted = Math.min(maxNodes, candidates.size());
    List<PullPod> present =
        candidates.stream()
            .flatMap(node -> Stream.ofNullable(pods.get(new ImageOnNode(image, node))))
            .filter(pod -> !pod.isBeingDeleted())
            .limit(wanted)
            .toList();
    present.forEach(pod -> kept.add(pod.target()));
    List<String> free =
        candidates.stream()
            .filter(
                node ->
                    !busyNodes.contains(node) && !pods.containsKey(new ImageOnNode(image, node)))
            .limit(wanted - present.size())
            .toList();
    busyNodes.addAll(free);
    free.forEach(node -> create.add(new Pull(warmup, image, node)));
    long pulled = present.stream().filter(pod -> pod.state() == PullPod.State.PULLED).count();
    return pulled + "/" + wanted;
  }
}
