package dev.podwright.review.store;

import dev.podwright.base.text.Problem;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/**
 * One policy in the cluster, as it was compiled.
 *
 * @param json must not be edited. A policy about nodes comes without its status
 */
public record PolicyObject(PolicyType<?> type, ObjectNode json, SavedPolicy saved) {
  public ObjectRef ref() {
    return ObjectRef.of(json);
  }

  public String name() {
    return Meta.name(json);
  }

  public long generation() {
    return saved.generation();
  }

  public Instant created() {
    return Meta.created(json);
  }

  /** Such as {@code ImagePolicy/mcr-only}. */
  public String id() {
    return type.kind() + "/" + name();
  }

  /** What is wrong with its present spec. */
  public List<Problem> problems() {
    return saved.problems();
  }

  /** Empty when its spec is invalid, and nothing stands in for it. */
  public Optional<Policy> inForce() {
    return saved.inForce();
  }

  /** Empty when its spec is invalid. */
  public <P extends Policy> Optional<P> ifValid(Class<P> compiled) {
    return inForce().filter(policy -> problems().isEmpty()).map(compiled::cast);
  }
}
