package dev.podwright.policy;

import dev.podwright.base.text.Problem;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * A policy whose fields have the right types, on its way to being compiled.
 *
 * @param status a missing node when it has none
 * @param compiler for checks that depend on the other kinds, or on a shell
 * @param problems collects its mistakes
 */
public record PolicyDraft<S>(
    Policy.Header header,
    S spec,
    JsonNode status,
    PolicyCompiler compiler,
    List<Problem> problems) {}
