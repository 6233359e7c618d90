package dev.podwright.policy;

import dev.podwright.api.PodDefaultsSpec;
import dev.podwright.text.Problem;
import dev.podwright.text.Text;
import java.util.List;
import java.util.Optional;

/** A PodDefaults, ready to apply. */
public final class Defaults implements Policy {
  private final Header header;
  private final List<Setting> settings;
  private final List<FieldPattern> patterns;
  private final boolean locksAllOthers;

  private Defaults(
      Header header, List<Setting> settings, List<FieldPattern> patterns, boolean locksAllOthers) {
    this.header = header;
    this.settings = settings;
    this.patterns = patterns;
    this.locksAllOthers = locksAllOthers;
  }

  @Override
  public Header header() {
    return header;
  }

  Defaults with(Header other) {
    return new Defaults(other, settings, patterns, locksAllOthers);
  }

  public List<Setting> settings() {
    return settings;
  }

  public boolean hasLocks() {
    return locksAllOthers || !patterns.isEmpty();
  }

  /** Whether submitters may not set it to something else. */
  public boolean locks(Setting setting) {
    return locksAllOthers != patterns.stream().anyMatch(pattern -> pattern.covers(setting));
  }

  static Defaults compile(Header header, PodDefaultsSpec spec, List<Problem> problems) {
    int known = problems.size();
    PodSchema.check(spec.podConfig(), "spec.podConfig", problems);
    List<Setting> settings = Setting.of(spec.podConfig());
    boolean usable = problems.size() == known;
    if (usable && settings.isEmpty()) {
      problems.add(new Problem("spec.podConfig", "sets nothing. Write part of a pod under it."));
    }
    boolean hasLocked = spec.locked() != null && !spec.locked().isEmpty();
    if (hasLocked && spec.overridable() != null && !spec.overridable().isEmpty()) {
      problems.add(new Problem("spec.overridable", "and locked are alternatives. Keep one."));
    }
    if (spec.locked() != null || spec.overridable() != null) {
      Fields.rejectNodeSelector(spec, PodDefaultsSpec.NO_NODE_SELECTOR, problems);
    }
    List<FieldPattern> patterns =
        Fields.each(
            hasLocked ? spec.locked() : spec.overridable(),
            hasLocked ? "spec.locked" : "spec.overridable",
            (text, field) -> {
              FieldPattern pattern = FieldPattern.parse(text);
              if (usable && !settings.isEmpty() && settings.stream().noneMatch(pattern::covers)) {
                problems.add(
                    new Problem(
                        field,
                        Text.quote(text)
                            + " is not a field that podConfig sets. "
                            + Text.suggest(
                                text,
                                settings.stream()
                                    .limit(20)
                                    .map(setting -> Text.printable(setting.field().toString()))
                                    .toList())));
              }
              return Optional.of(pattern);
            });
    return new Defaults(header, settings, patterns, !hasLocked && spec.overridable() != null);
  }
}
