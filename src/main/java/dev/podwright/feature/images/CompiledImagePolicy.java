package dev.podwright.feature.images;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.podwright.api.ImagePolicy;
import dev.podwright.api.ImagePolicySpec;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.image.ImagePattern;
import dev.podwright.image.ImageReference;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** An ImagePolicy, ready to apply. An empty {@code allow} admits any image. */
public record CompiledImagePolicy(
    @Override Header header,
    List<ImagePattern> allow,
    List<ImagePattern> deny,
    List<Rewrite> rewrites,
    List<String> forbiddenTags,
    boolean pinDigest,
    Set<String> placeholders)
    implements Policy {
  public static final PolicyType<ImagePolicySpec> TYPE =
      PolicyType.of(
              ImagePolicy.class,
              "imagepolicies",
              ImagePolicySpec.class,
              draft -> Optional.of(compile(draft.header(), draft.spec(), draft.problems())),
              PolicyType.Trait.EXCEPTABLE,
              PolicyType.Trait.EXCEPTABLE_BY_IMAGE,
              PolicyType.Trait.CHANGES_IMAGES,
              PolicyType.Trait.APPLIES_TO_CONTROLLER_PODS)
          .restricting(new ImageRestrictions());

  private static final int MAX_LISTED = 10;

  /** One rewrite rule. */
  public record Rewrite(ImagePattern from, ImagePattern to, boolean ifExists) {}

  /** Why an image is refused, and what its submitter can do. */
  public record Refusal(String problem, String remedy) {}

  /** Whether it can refuse an image at all. One that only rewrites cannot. */
  public boolean restricts() {
    return !allow.isEmpty() || !deny.isEmpty() || !forbiddenTags.isEmpty() || pinDigest;
  }

  /** Empty when this policy admits the image's name. */
  public List<Refusal> refusals(ImageReference image) {

    List<Refusal> refusals = new ArrayList<>();
    if (!allow.isEmpty() && firstMatch(allow, image).isEmpty()) {
      refusals.add(
          new Refusal(
              "is not from an allowed source",
              "Use an image under "
                  + allowed()
                  + ", or ask your platform team to mirror this one."));
    }
    firstMatch(deny, image)
        .ifPresent(
            pattern ->
                refusals.add(
                    new Refusal(
                        "is denied by the rule " + Text.quote(pattern.text()),
                        "Use another image.")));
    String tag = image.effectiveTag();
    if (!tag.isEmpty() && Globs.anyMatches(forbiddenTags, tag)) {
      String problem =
          image.tag().isEmpty()
              ? "has no tag, which means the forbidden tag "
              : "has the forbidden tag ";
      refusals.add(
          new Refusal(problem + Text.quote(tag), "Name a fixed version, or a digest alone."));
    }
    return refusals;
  }

  private static Optional<ImagePattern> firstMatch(
      List<ImagePattern> patterns, ImageReference image) {
    for (ImagePattern pattern : patterns) {
      if (pattern.matches(image)) {
        return Optional.of(pattern);
      }
    }
    return Optional.empty();
  }

  private String allowed() {
    String listed =
        allow.stream().limit(MAX_LISTED).map(ImagePattern::text).collect(joining(" or "));
    return allow.size() <= MAX_LISTED
        ? listed
        : listed + " (or " + (allow.size() - MAX_LISTED) + " more)";
  }

  private static CompiledImagePolicy compile(
      Header header, ImagePolicySpec spec, List<Problem> problems) {
    FieldChecks.rejectNodeSelector(spec, ImagePolicySpec.NO_NODE_SELECTOR, problems);
    List<ImagePattern> allow =
        FieldChecks.each(
            spec.allow(),
            "spec.allow",
            (text, field) ->
                FieldChecks.imagePattern(text, field, problems)
                    .map(
                        pattern -> {
                          if (!pattern.tag().isEmpty() && pattern.digest().isEmpty()) {
                            problems.add(
                                new Problem(
                                    field,
                                    "cannot name a tag, since any digest may be written beside that tag. Name the repository, or a digest."));
                          }
                          return pattern;
                        }));
    List<ImagePattern> deny =
        FieldChecks.each(
            spec.deny(),
            "spec.deny",
            (text, field) -> FieldChecks.imagePattern(text, field, problems));
    Set<String> sources = new HashSet<>();
    List<Rewrite> rewrites =
        FieldChecks.each(
            spec.rewrite(),
            "spec.rewrite",
            (rule, field) -> {
              if (!sources.add(rule.from())) {
                problems.add(
                    new Problem(
                        field + ".from",
                        Text.quote(rule.from()) + " is rewritten twice. Keep one rule for it."));
              }
              return rewrite(rule, field, problems);
            });
    List<String> tags =
        FieldChecks.names(
            spec.forbidTags(), "spec.forbidTags", FieldChecks.Name.TAG_GLOB, problems);
    return new CompiledImagePolicy(
        header,
        allow,
        deny,
        rewrites,
        tags,
        requireNonNullElse(spec.pinDigest(), false),
        Set.copyOf(requireNonNullElse(spec.placeholders(), List.of())));
  }

  private static Optional<Rewrite> rewrite(
      ImagePolicySpec.Rewrite rule, String field, List<Problem> problems) {
    Optional<ImagePattern> from = FieldChecks.imagePattern(rule.from(), field + ".from", problems);
    Optional<ImagePattern> to = FieldChecks.imagePattern(rule.to(), field + ".to", problems);
    if (from.isEmpty() || to.isEmpty()) {
      return Optional.empty();
    }
    if (to.get().hasWildcard()) {
      problems.add(new Problem(field + ".to", "cannot hold a '*'. Name one registry."));
    }
    if (to.get().namesVersion() && from.get().path().isEmpty()) {
      problems.add(
          new Problem(
              field + ".to",
              "would give every image of a registry the same tag. Name one image in from, or drop the tag."));
    }
    return Optional.of(
        new Rewrite(from.get(), to.get(), requireNonNullElse(rule.ifExists(), false)));
  }

  @Override
  public List<StatusCondition> conditions(String helperImage) {
    Optional<Refusal> refusal = refusals(ImageReference.parse(helperImage)).stream().findFirst();
    return List.of(
        new StatusCondition(
            "HelperImageAllowed",
            refusal.isEmpty(),
            refusal.isEmpty() ? "Allowed" : "Refused",
            "The helper image "
                + helperImage
                + " "
                + refusal
                    .map(
                        found ->
                            found.problem()
                                + ". Injected containers still pass. Mirror it to a registry that this policy allows, and set the chart's image.repository.")
                    .orElse("is allowed.")));
  }

  @Override
  public List<Problem> warnings() {
    return IntStream.range(0, allow.size())
        .filter(i -> allow.get(i).coversStrangersRegistries())
        .mapToObj(
            i ->
                new Problem(
                    "spec.allow[" + i + "]",
                    Text.quote(allow.get(i).text())
                        + " allows registries that anyone can create. Name your own registry in place of the *."))
        .toList();
  }
}
