package dev.podwright.workload;

import dev.podwright.base.text.Problem;

/**
 * A workload that cannot be reviewed, because a field is missing or of the wrong type, or because
 * it is past a limit.
 */
public final class MalformedWorkloadException extends RuntimeException {
  private final Problem problem;

  public MalformedWorkloadException(String field, String message) {
    super(new Problem(field, message).toString());
    this.problem = new Problem(field, message);
  }

  public Problem problem() {
    return problem;
  }
}
