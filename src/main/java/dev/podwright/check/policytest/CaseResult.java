package dev.podwright.check.policytest;

import tools.jackson.databind.node.ObjectNode;

/**
 * How one case went.
 *
 * @param place its file and line
 * @param actual the outcome, cut down to the fields that {@code expected} has
 */
public record CaseResult(
    String suite, String name, String place, ObjectNode expected, ObjectNode actual) {
  public boolean passed() {
    return expected.equals(actual);
  }
}
