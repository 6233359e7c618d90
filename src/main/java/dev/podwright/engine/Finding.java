package dev.podwright.engine;

import dev.podwright.json.Json;
import dev.podwright.policy.ExceptionRule;
import dev.podwright.policy.Policy;
import dev.podwright.text.Text;
import java.util.Locale;
import tools.jackson.databind.node.ObjectNode;

/**
 * One thing that a policy has to say about one field.
 *
 * @param policy such as {@code ImagePolicy/mcr-only}, or {@link #BUILT_IN}
 * @param problem completes a sentence whose subject is the value
 * @param remedy what to do, in whole sentences; may be empty
 * @param exception the PolicyException that made this finding harmless; or empty
 */
public record Finding(
    Level level,
    String policy,
    String field,
    String value,
    String problem,
    String remedy,
    String exception) {
  /** Stands for the policy in findings that protect Podwright's own additions. */
  public static final String BUILT_IN = "Podwright";

  /** The remedy for a pod that reaches the validating webhook without a change that it was due. */
  public static final String NOT_MUTATED =
      "Submit it again; if that fails too, another webhook is undoing Podwright's change.";

  public Finding(
      Level level, String policy, String field, String value, String problem, String remedy) {
    this(level, policy, field, value, problem, remedy, "");
  }

  /** For records that list changes beside findings. */
  public static Finding changeBy(String policy) {
    return new Finding(Level.CHANGED, policy, "", "", "changes the workload", "");
  }

  /** What follows from a finding, the gravest first. */
  public enum Level {
    DENY,
    WARN,
    AUDIT,
    EXCEPTED,
    CHANGED,
    NOT_CHECKED;

    private final String word = name().toLowerCase(Locale.ROOT).replace('_', '-');

    public static Level of(Policy policy) {
      return switch (policy.header().mode()) {
        case Enforce -> DENY;
        case Warn -> WARN;
        case Audit -> policy.header().lifting().by().isPresent() ? EXCEPTED : AUDIT;
      };
    }
  }

  /** One line, safe to print whatever the submitter wrote. */
  public String message() {
    return policy + ": " + detail();
  }

  /** The message without the policy. */
  public String detail() {
    return Text.printable(
        ((field.isEmpty() ? "" : field + ": " + Text.quote(value) + " ") + problem + ". " + remedy)
            .strip());
  }

  /** Its form in the audit log and in {@code check -o json}. */
  public ObjectNode toJson() {
    ObjectNode json =
        Json.object()
            .put("level", level.word)
            .put("policy", policy)
            .put("field", field)
            .put("value", Text.cut(value, 1024))
            .put("message", message());
    return exception.isEmpty() ? json : json.put("exception", exception);
  }

  Finding about(String other) {
    return new Finding(level, policy, other, value, problem, remedy, exception);
  }

  /** It tells of the exception in place of what to do. */
  Finding liftedBy(ExceptionRule by) {
    return new Finding(
        level,
        policy,
        field,
        value,
        problem,
        "Excepted by " + by.id() + ": " + Text.quote(by.reason()) + ".",
        by.id());
  }

  Finding noting(String sentence) {
    return new Finding(level, policy, field, value, problem, remedy + " " + sentence, exception);
  }
}
