package dev.podwright.workload;

import dev.podwright.base.text.Problem;

/**
 * A workload that cannot be reviewed, because a field is missing or of the wrong type, or because
 * it is past a limit.
 */
public final class MalformedWorkloadException extends RuntimeException {
  private final Problem problem;

  public MalformedWorkloadException(Problem problem) {
    super(problem.toString());
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
