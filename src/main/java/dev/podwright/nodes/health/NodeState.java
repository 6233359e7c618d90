package dev.podwright.nodes.health;

import dev.podwright.api.Api;
import dev.podwright.api.NodeHealthPolicySpec;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that is remembered about a node. It is stored in an annotation, so that one write changes it
 * together with the taint. A text that is not set is empty.
 *
 * @param policy the name of the NodeHealthPolicy that covers the node
 * @param since when the node entered its phase
 * @param seen by {@link Evidence#source}, the time of the newest fault that has been counted
 * @param certain a fault that no tenant can have faked, since the node left the phase Healthy
 * @param check where the node's check Jobs stand
 */
record NodeState(
    Phase phase,
    String policy,
    Optional<Instant> since,
    String evidence,
    Map<String, Instant> seen,
    Optional<CertainFault> certain,
    History history,
    CheckState check) {
  static final String ANNOTATION = Api.GROUP + "/health";

  private static final int MAX_NAME_BYTES = 330;
  private static final int MAX_EVIDENCE_BYTES = 4096;
  private static final int MAX_SOURCES = 100;
  private static final int MAX_CHECKS = 1_000_000_000;
  private static final Pattern JOB_NAME = Pattern.compile("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?");

  /** The state of a node that has no annotation. */
  static final NodeState NONE =
      new NodeState(
          Phase.Healthy,
          "",
          Optional.empty(),
          "",
          Map.of(),
          Optional.empty(),
          History.NONE,
          CheckState.NONE);

  /** Spelled as users read them. */
  enum Phase {
    Healthy,
    /** It is new, and is being checked while its start-up taint holds it. */
    Starting,
    /** It is being checked because of a pod's log. It is not tainted. */
    Suspect,
    /** It is faulty, but the policy's maxTaintedNodes is reached. */
    HeldBack,
    Tainted
  }

  /**
   * What is enough to evict pods for.
   *
   * @param name it may be shown to any tenant
   */
  record CertainFault(String name, Instant since) {}

  /**
   * The node's latest taints, the oldest first.
   *
   * @param quarantined whether it has had too many, and waits for a person
   */
  record History(List<Instant> taintedAt, boolean quarantined) {
    static final History NONE = new History(List.of(), false);

    History withTaint(Instant time) {
      int dropped = Math.max(0, taintedAt.size() + 1 - NodeHealthPolicySpec.Quarantine.MAX_TAINTS);
      return new History(
          Stream.concat(taintedAt.stream().skip(dropped), Stream.of(time)).toList(), quarantined);
    }

    long taintsSince(Instant time) {
      return taintedAt.stream().filter(taint -> !taint.isBefore(time)).count();
    }

    History withQuarantine(boolean wanted) {
      return new History(taintedAt, wanted);
    }
  }

  /**
   * The checks of a node since it became unhealthy.
   *
   * @param job the newest check's Job, which is kept for its log until the next starts
   * @param revision of the policy, when that Job was started
   * @param nextAt when the next check is due. For a healthy node, the earliest time for one
   * @param faultMeanwhile whether a fault was seen while the Job ran
   */
  record CheckState(
      int attempts, String job, String revision, Optional<Instant> nextAt, boolean faultMeanwhile) {
    static final CheckState NONE = new CheckState(0, "", "", Optional.empty(), false);

    boolean isRunning() {
      return !job.isEmpty() && nextAt.isEmpty();
    }

    CheckState withNextAt(Instant time) {
      return new CheckState(attempts, job, revision, Optional.of(time), faultMeanwhile);
    }

    CheckState withFaultMeanwhile() {
      return new CheckState(attempts, job, revision, nextAt, true);
    }

    CheckState cancelled() {
      return new CheckState(attempts, "", revision, Optional.empty(), faultMeanwhile);
    }
  }

  /**
   * People can edit the annotation, so a field that cannot be read counts as not set, and one that
   * is too long is cut.
   */
  static NodeState of(JsonNode node) {
    JsonNode json = Json.objectOrEmpty(Meta.annotation(node, ANNOTATION));
    String job = Json.text(json, "job");
    Map<String, Instant> seen = new TreeMap<>();
    json.path("seen").properties().stream()
        .filter(entry -> entry.getKey().length() <= MAX_NAME_BYTES)
        .limit(MAX_SOURCES)
        .forEach(
            entry ->
                Json.instant(entry.getValue()).ifPresent(time -> seen.put(entry.getKey(), time)));
    return new NodeState(
        Arrays.stream(Phase.values())
            .filter(phase -> phase.name().equals(Json.text(json, "phase")))
            .findFirst()
            .orElse(Phase.Healthy),
        Text.cut(Json.text(json, "policy"), MAX_NAME_BYTES),
        Json.instant(json.path("since")),
        Text.cut(Json.text(json, "evidence"), MAX_EVIDENCE_BYTES),
        seen,
        Json.instant(json.path("faultSince"))
            .map(
                time -> new CertainFault(Text.cut(Json.text(json, "fault"), MAX_NAME_BYTES), time)),
        new History(
            json.path("taintedAt")
                .valueStream()
                .flatMap(time -> Json.instant(time).stream())
                .limit(NodeHealthPolicySpec.Quarantine.MAX_TAINTS)
                .toList(),
            json.has("quarantined")),
        new CheckState(
            Math.max(0, Math.min(json.path("checks").intValue(0), MAX_CHECKS)),
            JOB_NAME.matcher(job).matches() ? job : "",
            Text.cut(Json.text(json, "revision"), MAX_NAME_BYTES),
            Json.instant(json.path("nextCheckAt")),
            json.has("faultDuringCheck")));
  }

  String toAnnotation() {
    ObjectNode json = Json.object();
    seen.forEach((source, time) -> Edits.objectAt(json, "seen").put(source, time.toString()));
    json.put("phase", phase == Phase.Healthy ? "" : phase.name())
        .put("since", sinceText())
        .put("evidence", evidence)
        .put("policy", policy)
        .put("revision", check.revision())
        .put("job", check.job())
        .put("nextCheckAt", check.nextAt().map(Instant::toString).orElse(""))
        .removeIf(value -> value.isString() && value.stringValue().isEmpty());
    if (check.attempts() > 0) {
      json.put("checks", check.attempts());
    }
    if (check.faultMeanwhile()) {
      json.put("faultDuringCheck", true);
    }
    certain.ifPresent(
        fault -> json.put("fault", fault.name()).put("faultSince", fault.since().toString()));
    history.taintedAt().forEach(time -> Edits.listAt(json, "taintedAt").add(time.toString()));
    if (history.quarantined()) {
      json.put("quarantined", true);
    }
    return json.toString();
  }

  String sinceText() {
    return since.map(Instant::toString).orElse("");
  }

  /** The phase as a status shows it. */
  String shownPhase() {
    return history.quarantined() ? "Quarantined" : phase.name();
  }

  /** The faults that were seen are kept, so that none counts twice, and so are its checks. */
  NodeState entering(Phase next, Optional<Instant> time, String why) {
    return new NodeState(
        next,
        "",
        time,
        why,
        seen,
        next == Phase.Healthy ? Optional.empty() : certain,
        history,
        check);
  }

  NodeState with(CheckState next) {
    return new NodeState(phase, policy, since, evidence, seen, certain, history, next);
  }

  NodeState with(History next) {
    return new NodeState(phase, policy, since, evidence, seen, certain, next, check);
  }

  /** The first certain fault stays. */
  NodeState with(CertainFault fault) {
    return new NodeState(
        phase, policy, since, evidence, seen, certain.or(() -> Optional.of(fault)), history, check);
  }

  NodeState withPolicy(String name) {
    return new NodeState(phase, name, since, evidence, seen, certain, history, check);
  }

  NodeState withSeen(Evidence fault) {
    Map<String, Instant> more = new TreeMap<>(seen);
    more.merge(fault.source(), fault.time(), (one, other) -> one.isAfter(other) ? one : other);
    return new NodeState(phase, policy, since, evidence, more, certain, history, check);
  }
}
