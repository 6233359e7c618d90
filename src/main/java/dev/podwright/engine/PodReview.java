package dev.podwright.engine;

import dev.podwright.image.ImageReference;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.policy.Applied;
import dev.podwright.policy.AppliedPolicies;
import dev.podwright.policy.CompiledPolicyException;
import dev.podwright.policy.PodSelector;
import dev.podwright.policy.Policy;
import dev.podwright.workload.PodTemplate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One pod template under review: what a {@link Feature} may see, ask and report. */
public final class PodReview {
  private final WorkloadReview workload;
  private final PodTemplate pod;
  private final @Nullable PodTemplate stored;
  private final SubmittedImages images;
  private final Simulator.@Nullable Simulation simulation;
  private final Set<String> changedBy = new HashSet<>();
  private final Map<String, String> whySkipped;
  private AppliedPolicies policies = AppliedPolicies.NONE;

  /** What {@link #policies} were matched against. */
  private List<JsonNode> matched = List.of();

  PodReview(WorkloadReview workload, PodTemplate pod) {
    this.workload = workload;
    this.pod = pod;
    this.stored = workload.immutableVersion(pod);
    this.images = new SubmittedImages(pod, stored, null);
    this.simulation = null;
    this.whySkipped = new HashMap<>();
    if (workload.plan.changes() != ReviewPlan.Changes.ANNOTATIONS) {
      selectAgainIfNeeded();
    }
  }

  private PodReview(PodReview real, Simulator.Simulation simulation) {
    this.workload = real.workload;
    this.pod = real.pod.copy();
    this.stored = real.stored;
    this.images = new SubmittedImages(pod, stored, real.images);
    this.simulation = simulation;
    this.whySkipped = real.whySkipped;
    this.policies = real.policies;
    this.matched = real.matched;
  }

  PodReview copyFor(Simulator.Simulation about) {
    return new PodReview(this, about);
  }

  /** A step that changes labels or placement changes which policies the later steps get. */
  void selectAgainIfNeeded() {
    policies = policiesMatching(pod);
    List<JsonNode> inputs = PodSelector.inputsOf(pod);
    if (!inputs.equals(matched)) {
      matched = inputs.stream().<JsonNode>map(JsonNode::deepCopy).toList();
    }
  }

  AppliedPolicies policiesMatching(PodTemplate version) {
    return PodSelector.inputsOf(version).equals(matched)
        ? policies
        : workload.matcher.match(version);
  }

  boolean knowsItsPolicies() {
    return workload.matcher.isConclusive();
  }

  AppliedPolicies applied() {
    return policies;
  }

  Set<String> changers() {
    return changedBy;
  }

  Optional<String> whySkipped(Policy policy) {
    return Optional.ofNullable(whySkipped.get(policy.id()));
  }

  public WorkloadReview workload() {
    return workload;
  }

  public Submission submission() {
    return workload.submission;
  }

  public PodTemplate pod() {
    return pod;
  }

  public SubmittedImages images() {
    return images;
  }

  /** On an update of a Pod or Job, its stored template. Only what differs from that is judged. */
  public Optional<PodTemplate> stored() {
    return Optional.ofNullable(stored);
  }

  /**
   * Whether the features' changes have been made in this review. Otherwise the checks must see that
   * the pod has them.
   */
  public boolean isMutating() {
    return simulation != null || workload.plan.changes() != ReviewPlan.Changes.NONE;
  }

  /** The policies of one class to enforce on this pod, in order. */
  public <P extends Policy> List<Applied<P>> policies(Class<P> type) {
    return toEnforce(policies, type);
  }

  /** The same, for a feature that overrides {@link Feature#podToMatch}. */
  public <P extends Policy> List<Applied<P>> policies(Class<P> type, PodTemplate podToMatch) {
    return toEnforce(policiesMatching(podToMatch), type);
  }

  private <P extends Policy> List<Applied<P>> toEnforce(AppliedPolicies matching, Class<P> type) {
    return matching.enforced(type, simulation == null ? null : simulation.policy());
  }

  /** Whether any policy of this class selects the pod, enforced or not. */
  public boolean isSelectedBy(Class<? extends Policy> type) {
    return policies.policies().anyMatch(type::isInstance);
  }

  /** The field in which the submitter wrote one of the pod's annotations. */
  public String annotationPath(String key) {
    return Meta.annotation(submission().object(), key).equals(pod.annotation(key))
        ? "metadata.annotations." + key
        : pod.annotationPath(key);
  }

  public <T> Answer<T> ask(Question<T> question) {
    return workload.questions.ask(question);
  }

  /** Another object of the pod's namespace. */
  public Answer<JsonNode> lookUp(Resource resource, String name) {
    return ask(new Question.StoredObject(resource, submission().namespace(), name, ""));
  }

  /**
   * The credentials that the kubelet would have for this pod. Empty when no registry may be asked
   * for it.
   */
  public Optional<PullAccess> pullAccess() {
    // A blueprint has no pull secrets yet, and may not keep its image.
    return !knowsItsPolicies() || submission().kind().isBlueprint()
        ? Optional.empty()
        : Optional.of(PullAccess.of(submission().namespace(), pod));
  }

  /**
   * Looks up a value that is only to be written into the pod. A policy that is not enforced causes
   * no such look-up.
   */
  public <T> Answer<T> lookUpToWrite(Supplier<Answer<T>> lookUp) {
    return simulation == null ? lookUp.get() : new Answer.NotChecked<>();
  }

  /** Notes that the pod has the changes of the policy with this name. */
  public void changedBy(String policy) {
    changedBy.add(policy);
  }

  /**
   * Describes a change for when the policy is not enforced, with {@link Finding#change} and words
   * such as "would be set".
   */
  public void describeChange(Applied<?> policy, Supplier<Optional<Finding>> change) {
    if (simulation != null && policy.isSamePartAs(simulation.policy())) {
      change.get().ifPresent(simulation.findings()::add);
    }
  }

  /** Notes why a policy that selects the pod has no part in it, as a clause. */
  public void skipped(Applied<?> policy, String why) {
    if (simulation == null
        || (policy.isSamePartAs(simulation.policy()) && policy.coversEveryImage())) {
      whySkipped.put(policy.id(), why);
    }
  }

  /** Findings about {@code field} will name the one in which the submitter wrote its value. */
  public void attribute(String field, String written) {
    if (simulation == null) {
      workload.findings.renameField(field, written);
    }
  }

  /**
   * Reports a policy's denial. When the policy is not enforced, it becomes a warning or a record.
   */
  public void deny(Applied<?> policy, Finding denial) {
    if (simulation == null) {
      report(denial);
    } else if (policy.isSamePartAs(simulation.policy())) {
      simulation.findings().add(denial);
    }
  }

  /**
   * Reports anything else. A simulation drops these, since they are about changes that were not
   * really made.
   */
  public void report(Finding finding) {
    if (simulation != null) {
      return;
    }
    if (finding.level() != Finding.Level.DENY) {
      workload.findings.add(finding);
    } else if (workload.plan.changes() != ReviewPlan.Changes.ANNOTATIONS) {
      workload.findings.add(expiredException(finding).map(finding::withException).orElse(finding));
    }
  }

  /** The exception that would have prevented a denial, had it not expired. */
  private Optional<CompiledPolicyException> expiredException(Finding denial) {
    List<CompiledPolicyException> expired = policies.expiredExceptions(denial.policy());
    Optional<ImageReference> image =
        expired.isEmpty() ? Optional.empty() : new ImagesByPath(pod).at(denial.field());
    return expired.stream()
        .filter(exception -> image.map(exception::covers).orElse(true))
        .findFirst();
  }
}
