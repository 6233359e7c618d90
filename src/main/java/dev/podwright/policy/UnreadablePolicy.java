package dev.podwright.policy;

/**
 * Stands in for a policy that was meant to refuse some pods, when it cannot be told which. It
 * refuses all that it selects.
 */
public record UnreadablePolicy(@Override Header header) implements Policy {}
