package dev.podwright.policy;

import tools.jackson.databind.JsonNode;

/**
 * A policy whose fields have the right types, on its way to being compiled.
 *
 * @param document the whole object, as it was written
 * @param compiler for checks that depend on the other kinds, or on a shell
 * @param checks collects its mistakes
 */
public record PolicyDraft<S>(
    Policy.Header header, S spec, JsonNode document, PolicyCompiler compiler, FieldChecks checks) {}
