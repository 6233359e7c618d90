package dev.podwright.policy;

import dev.podwright.base.text.Problem;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A policy whose fields have the right types, on its way to being compiled.
 *
 * @param document the whole object, as it was written
 * @param compiler for checks that depend on the other kinds, or on a shell
 * @param problems collects its mistakes
 */
public record PolicyDraft<S>(
    Policy.Header header,
    S spec,
    JsonNode document,
    PolicyCompiler compiler,
    List<Problem> problems) {
  public void problem(String field, String message) {
    problems.add(new Problem(field, message));
  }
}
