package dev.podwright.engine;

import dev.podwright.policy.ExceptionRule;
import dev.podwright.policy.ImageRules;
import dev.podwright.policy.Lifting;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.workload.PodTemplate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the policies that apply to a pod. */
record Selector(WorkloadReview workload) {
  private static final String NAME_LABEL = "kubernetes.io/metadata.name";

  /**
   * A staging pod is no workload: a hook that looks for a GPU, say, must not keep it from its job.
   */
  Policies covering(PodTemplate pod) {
    Submission submission = workload.submission;
    Policies covering =
        workload.policies.covering(submission.namespace(), this::namespaceLabels, pod);
    List<ExceptionRule> exceptions = covering.ofType(ExceptionRule.class);
    if (!exceptions.isEmpty()) {
      covering =
          Policies.of(
              Lifting.apply(
                  covering.all(),
                  exceptions.stream()
                      .filter(exception -> !exception.hasExpired(workload.inquiry.now()))
                      .toList()));
    }
    return submission.isStagingPod() ? Policies.of(covering.ofType(ImageRules.class)) : covering;
  }

  /** For a policy that is not among those that apply. */
  Optional<String> whyNot(Policy policy, PodTemplate pod) {
    return policy
        .header()
        .selection()
        .whyNot(workload.submission.namespace(), this::namespaceLabels, pod);
  }

  private Map<String, String> namespaceLabels() {
    String namespace = workload.submission.namespace();
    if (namespace.isEmpty()) {
      return Map.of();
    }
    Answer<Map<String, String>> answer =
        workload.inquiry.ask(new Question.NamespaceLabels(namespace));
    Map<String, String> labels = new HashMap<>();
    if (answer instanceof Answer.Found<Map<String, String>> found) {
      labels.putAll(found.value());
    } else if (answer instanceof Answer.Failed) {
      workload.inquiry.report(
          new Finding(
              Finding.Level.DENY,
              Finding.BUILT_IN,
              "metadata.namespace",
              namespace,
              "has labels that decide which policies apply, and they could not be read: "
                  + answer.whyNot(),
              "Submit it again."));
    } else {
      workload.inquiry.report(
          new Finding(
              Finding.Level.NOT_CHECKED,
              Finding.BUILT_IN,
              "metadata.namespace",
              namespace,
              "is taken to have no labels",
              "For namespaceSelector to see them, add its Namespace manifest to the input."));
    }
    labels.put(NAME_LABEL, namespace);
    return labels;
  }
}
