package dev.podwright.review.store;

import dev.podwright.api.PolicyStatus;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.injection.HelperImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.client.ApiException;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Statuses;
import dev.podwright.policy.PolicyType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps the status of the kinds of policy that have no controller. Every webhook replica runs one.
 */
final class PolicyStatusWriter {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyStatusWriter.class);

  /** What a status depends on. */
  private record Revision(
      long generation, boolean expired, List<Problem> problems, List<Problem> missingReferences) {}

  private final Cluster cluster;
  private final HelperImage helper;

  /**
   * By UID. A replica writes once for each revision, so replicas that disagree do not overwrite
   * each other for ever.
   */
  private final Map<String, Revision> written = new ConcurrentHashMap<>();

  PolicyStatusWriter(Cluster cluster, HelperImage helper) {
    this.cluster = cluster;
    this.helper = helper;
  }

  boolean hasWritten(Set<String> uids) {
    return written.keySet().containsAll(uids);
  }

  void forgetAllBut(Set<String> uids) {
    written.keySet().retainAll(uids);
  }

  /**
   * Does not wait. A write that fails is made again by the next call. {@code ids} names all
   * policies that exist.
   */
  void update(
      PolicyType<?> type, JsonNode object, SavedPolicy policy, Set<String> ids, Instant now) {
    String uid = Meta.uid(object);
    List<Problem> missing =
        policy.inForce().map(inForce -> inForce.missingReferences(ids)).orElse(List.of());
    var revision =
        new Revision(policy.generation(), policy.hasExpired(now), policy.problems(), missing);
    if (revision.equals(written.put(uid, revision))) {
      return;
    }
    PolicyStatus current = Statuses.read(object, PolicyStatus.class);
    PolicyStatus wanted = policy.status(current, helper, missing, now);
    if (wanted.equals(current)) {
      return;
    }
    ObjectNode patch = Json.object().set("status", Statuses.json(wanted));
    patch
        .putObject("metadata")
        .put("resourceVersion", Json.text(object, "metadata", "resourceVersion"));
    var unused =
        cluster
            .patch(
                Cluster.path(type.resource(), Meta.namespace(object), Meta.name(object), "status"),
                patch)
            .whenComplete(
                (patched, error) -> {
                  if (error != null) {
                    written.remove(uid);
                    // A conflict is usually another replica that wrote the same.
                    if (!Set.of(404, 409).contains(ApiException.statusOf(error))) {
                      LOG.warn(
                          "Cannot write the status of {}/{}: {}",
                          type.kind(),
                          Meta.name(object),
                          Text.reason(error));
                    }
                  }
                });
  }
}
