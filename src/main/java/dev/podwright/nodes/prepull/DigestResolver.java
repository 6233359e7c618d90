package dev.podwright.nodes.prepull;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.joining;

import dev.podwright.api.Mode;
import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.bundles.archive.BundleLimits;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PullAccess;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.image.ImageReference;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.images.CompiledImagePolicy;
import dev.podwright.k8s.Resource;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.registry.Credential;
import dev.podwright.registry.Keyring;
import dev.podwright.registry.lookup.Inspection;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.review.PullSecrets;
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
public final class DigestResolver {
  private static final Duration LOOKUP_LIMIT = Duration.ofSeconds(30);
  private static final String UNAVAILABLE = "RegistryUnavailable";
  private static final String UNREADABLE = "Unreadable";

  private final Reviewer reviewer;
  private final RegistryClient registry;
  private final Function<PullAccess, CompletableFuture<PullSecrets.Found>> secrets;

  public DigestResolver(
      Reviewer reviewer,
      RegistryClient registry,
      Function<PullAccess, CompletableFuture<PullSecrets.Found>> secrets) {
    this.reviewer = reviewer;
    this.registry = registry;
    this.secrets = secrets;
  }

  /** The enforced policies, which a curated image must pass. */
  static List<Policy> policiesToPass(Policies policies) {
    return policies.all().stream()
        .filter(
            policy ->
                policy.header().mode() == Mode.Enforce && !(policy instanceof CompiledCuratedImage))
        .toList();
  }

  /**
   * Reviews the image under the policies, and asks the registry for its digest.
   *
   * @param refresh false leaves the tag alone, unless the policies now say something else about it
   */
  CompletableFuture<DigestStatus> check(
      CompiledCuratedImage curated,
      DigestStatus before,
      List<Policy> policiesToPass,
      boolean refresh) {
    var resolution = new Resolution(curated, policiesToPass);
    DigestStatus current =
        before.image().equals(curated.spec().image())
            ? before
            : DigestStatus.none(curated.spec().image(), "");
    return resolution
        .review(curated.image(), /* isPinned= */ false)
        .thenCompose(
            reviewedTag -> {
              if (refresh
                  || !reviewedTag.passed()
                  || !reviewedTag.resolved().equals(current.resolved())
                  || current.reason().equals(DigestStatus.POLICY_DENIED)) {
                return resolution.replace(current, reviewedTag);
              }
              return !current.hasDigest()
                  ? completedFuture(current)
                  : resolution
                      .review(current.pinned(), /* isPinned= */ true)
                      .thenCompose(
                          verdict ->
                              verdict.passed()
                                  ? completedFuture(current)
                                  : resolution.replace(current, reviewedTag));
            });
  }

  private final class Resolution {
    private final CompiledCuratedImage curated;
    private final List<Policy> policies;
    private final List<String> secretNames;

    Resolution(CompiledCuratedImage curated, List<Policy> policies) {
      this.curated = curated;
      this.policies = policies;
      this.secretNames = requireNonNullElse(curated.spec().pullSecrets(), List.of());
    }

    /** When the new digest fails, the old one stays for as long as it passes itself. */
    CompletableFuture<DigestStatus> replace(DigestStatus current, DigestStatus reviewedTag) {
      return (reviewedTag.passed()
              ? inspect(ImageReference.parse(reviewedTag.resolved()))
              : completedFuture(reviewedTag))
          .thenCompose(
              fresh ->
                  fresh.passed() || !current.hasDigest()
                      ? completedFuture(fresh)
                      : review(current.pinned(), /* isPinned= */ true)
                          .thenCompose(
                              verdict ->
                                  verdict.passed()
                                      ? inspect(current.pinned())
                                      : completedFuture(verdict))
                          .thenApply(
                              old ->
                                  old.passed()
                                          || Set.of(UNAVAILABLE, UNREADABLE).contains(old.reason())
                                      ? current.failed(fresh.reason(), fresh.message())
                                      : fresh));
    }

    /**
     * What the webhook would do with a pod of this image: the name it would give it, or its denial.
     */
    CompletableFuture<DigestStatus> review(ImageReference image, boolean isPinned) {
      Policies rules =
          Policies.of(
              policies.stream()
                  .map(
                      policy ->
                          policy instanceof CompiledImagePolicy images
                              ? images.forCuratedImage(isPinned)
                              : policy)
                  .toList());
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
          .review(Stage.OFFLINE, submission, rules, LOOKUP_LIMIT, Runnable::run)
          .thenApply(
              decision -> {
                var reviewedTag =
                    DigestStatus.none(
                        curated.spec().image(),
                        Json.text(decision.object().at("/spec/containers/0/image")));
                // A warning about a name means that a rewrite could not be looked up.
                List<Finding> findings =
                    decision.findings(
                        decision.allowed() && !isPinned ? Finding.Level.WARN : Finding.Level.DENY);
                boolean denied =
                    !decision.allowed()
                        && findings.stream()
                            .anyMatch(
                                finding ->
                                    !finding.policy().equals(Finding.BUILT_IN)
                                        && finding.reason() != Finding.Reason.LOOKUP_FAILED);
                return findings.isEmpty()
                    ? reviewedTag
                    : reviewedTag.failed(
                        denied ? DigestStatus.POLICY_DENIED : UNAVAILABLE,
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

    private CompletableFuture<DigestStatus> inspect(ImageReference image) {
      var none = DigestStatus.none(curated.spec().image(), image.toString());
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

    private CompletableFuture<DigestStatus> accept(
        ImageReference image, Inspection found, DigestStatus none) {
      long bytes = found.builds().stream().mapToLong(Inspection.Build::bytes).max().orElse(0);
      return review(image.pinnedTo(found.digest()), /* isPinned= */ true)
          .thenApply(
              verdict ->
                  !verdict.passed()
                      ? none.failed(verdict.reason(), verdict.message())
                      : ImageRequirements.unmet(curated.spec(), found)
                          .map(unmet -> none.failed(unmet.reason(), unmet.message()))
                          .orElseGet(
                              () ->
                                  new DigestStatus(
                                      none.image(),
                                      none.resolved(),
                                      found.digest(),
                                      BundleLimits.format(bytes),
                                      "",
                                      "")));
    }
  }

  private static DigestStatus failure(DigestStatus none, Answer<Inspection> answer, String caveat) {
    String what = Text.quote(none.resolved()) + " cannot be resolved: " + answer.whyNot();
    return answer.isTransientFailure()
        ? none.failed(UNAVAILABLE, what + ". It will be tried again.")
        : none.failed(
            answer instanceof Answer.Missing && caveat.isEmpty() ? "NotFound" : UNREADABLE,
            what
                + (caveat.isEmpty() ? "" : "; " + caveat)
                + ". Check spec.image, and that spec.pullSecrets names a Secret in the namespace "
                + PrepullSettings.NAMESPACE
                + " if the image is private. If nodes pull it with their own identity, give Podwright one in its registry settings.");
  }
}
