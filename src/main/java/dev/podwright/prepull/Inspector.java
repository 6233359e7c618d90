package dev.podwright.prepull;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;

import dev.podwright.api.Mode;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.bundle.archive.BundleLimits;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.feature.images.CompiledCuratedImage;
import dev.podwright.feature.images.CompiledImagePolicy;
import dev.podwright.image.ImageReference;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.PullSecrets;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.registry.Inspection;
import dev.podwright.registry.RegistryClient;
import dev.podwright.registry.credentials.Credential;
import dev.podwright.registry.credentials.Keyring;
import dev.podwright.review.Reviewer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds the digest that a CuratedImage should have. A registry that policy forbids is never
 * contacted.
 */
public final class Inspector {
  private static final Duration LOOKUP_LIMIT = Duration.ofSeconds(30);
  private static final String UNAVAILABLE = "RegistryUnavailable";
  private static final String UNREADABLE = "Unreadable";

  private final Reviewer reviewer;
  private final RegistryClient registry;
  private final Function<PullAccess, CompletableFuture<PullSecrets.Found>> secrets;

  public Inspector(
      Reviewer reviewer,
      RegistryClient registry,
      Function<PullAccess, CompletableFuture<PullSecrets.Found>> secrets) {
    this.reviewer = reviewer;
    this.registry = registry;
    this.secrets = secrets;
  }

  /**
   * The policies that judge a curated image. None of them pins it: the webhook's cache may be a
   * minute old.
   */
  static List<Policy> judges(Policies policies) {
    return policies.all().stream()
        .filter(
            policy ->
                policy.header().mode() == Mode.Enforce && !(policy instanceof CompiledCuratedImage))
        .map(
            policy ->
                policy instanceof CompiledImagePolicy rules
                    ? new CompiledImagePolicy(
                        rules.header(),
                        rules.allow(),
                        rules.deny(),
                        rules.rewrites(),
                        rules.forbiddenTags(),
                        false)
                    : policy)
        .toList();
  }

  /**
   * Gives the new standing.
   *
   * @param refresh false leaves the tag alone, unless the policies now say something else about it
   */
  CompletableFuture<Standing> check(
      CompiledCuratedImage curated, Standing before, List<Policy> judges, boolean refresh) {
    var check = new Check(curated, Policies.of(judges));
    Standing kept =
        before.image().equals(curated.spec().image())
            ? before
            : Standing.none(curated.spec().image(), "");
    return check
        .judge(curated.image())
        .thenCompose(
            named -> {
              if (refresh
                  || !named.passed()
                  || !named.resolved().equals(kept.resolved())
                  || kept.reason().equals(Standing.POLICY_DENIED)) {
                return check.replace(kept, named);
              }
              return !kept.hasDigest()
                  ? completedFuture(kept)
                  : check
                      .judge(kept.pinned())
                      .thenCompose(
                          verdict ->
                              verdict.passed()
                                  ? completedFuture(kept)
                                  : check.replace(kept, named));
            });
  }

  private final class Check {
    private final CompiledCuratedImage curated;
    private final Policies policies;
    private final List<String> secretNames;

    Check(CompiledCuratedImage curated, Policies policies) {
      this.curated = curated;
      this.policies = policies;
      this.secretNames = requireNonNullElse(curated.spec().pullSecrets(), List.of());
    }

    /** When the new digest fails, the old one stays for as long as it passes itself. */
    CompletableFuture<Standing> replace(Standing kept, Standing named) {
      return (named.passed()
              ? inspect(ImageReference.parse(named.resolved()))
              : completedFuture(named))
          .thenCompose(
              fresh ->
                  fresh.passed() || !kept.hasDigest()
                      ? completedFuture(fresh)
                      : judge(kept.pinned())
                          .thenCompose(
                              verdict ->
                                  verdict.passed()
                                      ? inspect(kept.pinned())
                                      : completedFuture(verdict))
                          .thenApply(
                              old ->
                                  old.passed()
                                          || Set.of(UNAVAILABLE, UNREADABLE).contains(old.reason())
                                      ? kept.failed(fresh.reason(), fresh.message())
                                      : fresh));
    }

    /**
     * What the webhook would do with a pod of this image: the name it would give it, or its denial.
     */
    CompletableFuture<Standing> judge(ImageReference image) {
      ObjectNode pod = Resource.PODS.newObject();
      pod.putObject("metadata").put("name", "prepull");
      ObjectNode spec = pod.putObject("spec");
      spec.putArray("containers").addObject().put("name", "image").put("image", image.toString());
      secretNames.forEach(
          name -> Edits.listAt(spec, "imagePullSecrets").addObject().put("name", name));
      var submission =
          new Submission(
              reviewer.kinds().of(pod).orElseThrow(),
              PrepullSettings.NAMESPACE,
              pod,
              null,
              Submission.Sender.CONTROLLER);
      return reviewer
          .review(Stage.OFFLINE, submission, policies, LOOKUP_LIMIT, Runnable::run)
          .thenApply(
              decision -> {
                var named =
                    Standing.none(
                        curated.spec().image(),
                        Json.text(decision.object().at("/spec/containers/0/image")));
                // What is left of enforced policies is a rewrite that could not be looked up.
                List<Finding> findings =
                    decision.findings(decision.allowed() ? Finding.Level.WARN : Finding.Level.DENY);
                boolean denied =
                    !decision.allowed()
                        && findings.stream()
                            .anyMatch(finding -> !finding.policy().equals(Finding.BUILT_IN));
                return findings.isEmpty()
                    ? named
                    : named.failed(
                        denied ? Standing.POLICY_DENIED : UNAVAILABLE,
                        Text.cut(
                            findings.stream()
                                .map(
                                    finding ->
                                        (finding.field().equals("spec.containers[0].image")
                                                ? finding.withField("spec.image")
                                                : finding)
                                            .message())
                                .collect(joining(" ")),
                            4096));
              });
    }

    private CompletableFuture<Standing> inspect(ImageReference image) {
      var none = Standing.none(curated.spec().image(), image.toString());
      return secrets
          .apply(new PullAccess(PrepullSettings.NAMESPACE, "default", secretNames))
          .thenCompose(
              found -> {
                List<Credential> credentials =
                    Keyring.credentialsIn(found.dockerConfigs(), PrepullSettings.NAMESPACE, image);
                return registry
                    .inspect(image, credentials)
                    .thenCompose(
                        answer ->
                            answer instanceof Answer.Found<Inspection> inspected
                                ? accept(image, inspected.value(), none)
                                : completedFuture(failure(none, answer, found.caveat())));
              });
    }

    private CompletableFuture<Standing> accept(
        ImageReference image, Inspection found, Standing none) {
      long bytes = found.builds().stream().mapToLong(Inspection.Build::bytes).max().orElse(0);
      return judge(image.pinnedTo(found.digest()))
          .thenApply(
              verdict ->
                  !verdict.passed()
                      ? none.failed(verdict.reason(), verdict.message())
                      : Requirements.unmet(curated.spec(), found)
                          .map(unmet -> none.failed(unmet.reason(), unmet.message()))
                          .orElseGet(
                              () ->
                                  new Standing(
                                      none.image(),
                                      none.resolved(),
                                      found.digest(),
                                      BundleLimits.format(bytes),
                                      "",
                                      "")));
    }
  }

  private static Standing failure(Standing none, Answer<Inspection> answer, String caveat) {
    String what = Text.quote(none.resolved()) + " cannot be resolved: " + answer.whyNot();
    return answer.isTransientFailure()
        ? none.failed(UNAVAILABLE, what + ". It will be tried again.")
        : none.failed(
            answer instanceof Answer.Missing && caveat.isEmpty() ? "NotFound" : UNREADABLE,
            what
                + (caveat.isEmpty() ? "" : "; " + caveat)
                + ". Check spec.image, and that spec.pullSecrets names a Secret in the namespace "
                + PrepullSettings.NAMESPACE
                + " if the image is private.");
  }
}
