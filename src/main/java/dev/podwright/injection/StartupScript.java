package dev.podwright.injection;

import dev.podwright.api.StartupHookSpec;

/**
 * A script that runs in a container before its command.
 *
 * @param policy the one that asks for it, for findings
 * @param name unique within a pod
 */
public record StartupScript(
    String policy,
    String name,
    String text,
    StartupHookSpec.OnFailure onFailure,
    int timeoutSeconds,
    StartupHookSpec.OnUnknownEntrypoint onUnknownEntrypoint) {}
