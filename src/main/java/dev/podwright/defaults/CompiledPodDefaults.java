package dev.podwright.defaults;

import dev.podwright.api.PodDefaults;
import dev.podwright.api.PodDefaultsSpec;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.PartialPodValidator;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyDraft;
import dev.podwright.policy.PolicyType;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A PodDefaults, ready to apply. */
public record CompiledPodDefaults(
    @Override Header header,
    List<PodSetting> settings,
    List<LockPattern> patterns,
    boolean locksAllOthers)
    implements Policy {
  public static final PolicyType<PodDefaultsSpec> TYPE =
      PolicyType.of(
              PodDefaults.class,
              "poddefaults",
              PodDefaultsSpec.class,
              draft -> Optional.of(compile(draft)),
              PolicyType.Trait.EXCEPTABLE)
          .restricting(new LockRestrictions());

  @Override
  public List<Problem> warnings() {
    return KueueQuota.ofPool(this);
  }

  @Override
  public List<Problem> warningsBeside(Predicate<String> hasApiGroup) {
    return KueueQuota.ofOperators(this, hasApiGroup);
  }

  public boolean hasLocks() {
    return locksAllOthers || !patterns.isEmpty();
  }

  /** Whether submitters may not set it to something else. */
  public boolean locks(PodSetting setting) {
    return locksAllOthers != patterns.stream().anyMatch(pattern -> pattern.names(setting));
  }

  private static CompiledPodDefaults compile(PolicyDraft<PodDefaultsSpec> draft) {
    PodDefaultsSpec spec = draft.spec();
    FieldChecks checks = draft.checks();
    if (draft.document().at("/spec/overridable").isNull()) {
      checks.problem(
          "spec.overridable",
          "is empty, which would lock nothing. Write [] to lock every field, or remove it.");
    }
    int known = checks.problems().size();
    PartialPodValidator.check(spec.podConfig(), "spec.podConfig", checks);
    List<PodSetting> settings = PodSetting.of(spec.podConfig());
    boolean usable = checks.problems().size() == known;
    if (usable && settings.isEmpty()) {
      checks.problem("spec.podConfig", "sets nothing. Write part of a pod under it.");
    }
    boolean hasLocked = spec.locked() != null && !spec.locked().isEmpty();
    if (hasLocked && spec.overridable() != null && !spec.overridable().isEmpty()) {
      checks.problem("spec.overridable", "and locked are alternatives. Keep one.");
    }
    if (spec.locked() != null || spec.overridable() != null) {
      checks.rejectNodeSelector(spec, PodDefaultsSpec.NO_NODE_SELECTOR);
    }
    List<LockPattern> patterns =
        FieldChecks.each(
            hasLocked ? spec.locked() : spec.overridable(),
            hasLocked ? "spec.locked" : "spec.overridable",
            (text, field) -> {
              LockPattern pattern = LockPattern.parse(text);
              if (usable && !settings.isEmpty() && settings.stream().noneMatch(pattern::names)) {
                checks.problem(
                    field,
                    Text.quote(text)
                        + " is not a field that podConfig sets. "
                        + Text.suggest(
                            text,
                            settings.stream()
                                .limit(20)
                                .map(setting -> Text.printable(setting.field().toString()))
                                .toList()));
              }
              return Optional.of(pattern);
            });
    return new CompiledPodDefaults(
        draft.header(), settings, patterns, !hasLocked && spec.overridable() != null);
  }
}
