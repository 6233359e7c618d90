package dev.podwright.check;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import tools.jackson.databind.JsonNode;

/**
 * The counts in every summary of {@code check}. What is in doubt is counted apart, so that it never
 * reads as a pass.
 *
 * @param wouldDeny by a policy in Warn or Audit mode; and so is {@code wouldChange}
 * @param notChecked includes objects that have containers and could not be reviewed
 * @param unselected by any policy
 */
public record Tally(
    int workloads,
    int denied,
    int changed,
    int wouldDeny,
    int wouldChange,
    int notChecked,
    int unselected) {
  static Tally of(List<WorkloadSummary> all, int unreviewed) {
    ToIntFunction<Predicate<WorkloadSummary>> count =
        wanted -> (int) all.stream().filter(wanted).count();
    return new Tally(
        all.size(),
        count.applyAsInt(one -> one.has(Outcome.DENIED)),
        count.applyAsInt(WorkloadSummary::changed),
        count.applyAsInt(one -> one.has(Outcome.WOULD_DENY)),
        count.applyAsInt(one -> one.has(Outcome.WOULD_CHANGE) && !one.has(Outcome.WOULD_DENY)),
        count.applyAsInt(one -> one.has(Outcome.NOT_CHECKED)) + unreviewed,
        count.applyAsInt(one -> !one.selected()));
  }

  /** Why {@code --strict} fails although nothing is denied, as a clause. */
  public Optional<String> doubt() {
    if (notChecked > 0) {
      return Optional.of("not everything could be checked");
    }
    return unselected == workloads
        ? Optional.of("no policy selects any workload")
        : Optional.empty();
  }

  /** The main counts, to which {@code more} may add, and a sentence for each doubt. */
  String describe(String denial, String more) {
    return "%s: %s %s, %s changed%s."
            .formatted(
                Text.count(workloads, "workload", "workloads"), denied, denial, changed, more)
        + sentence(wouldDeny, "would be denied under Enforce")
        + sentence(wouldChange, "would be changed under Enforce")
        + sentence(notChecked, "could not be fully checked")
        + sentence(unselected, (unselected == 1 ? "is" : "are") + " selected by no policy");
  }

  private static String sentence(int count, String rest) {
    return count == 0 ? "" : " " + count + " " + rest + ".";
  }

  JsonNode toJson() {
    return Json.MAPPER.valueToTree(this);
  }
}
