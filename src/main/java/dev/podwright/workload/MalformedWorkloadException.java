package dev.podwright.workload;

import dev.podwright.base.text.Problem;

/** A workload that no API server would accept, because a field is missing or of the wrong type. */
public final class MalformedWorkloadException extends RuntimeException {
  private final Problem problem;

  MalformedWorkloadException(Problem problem) {
    super(problem.toString());
    this.problem = problem;
  }

  public Problem problem() {
    return problem;
  }
}
