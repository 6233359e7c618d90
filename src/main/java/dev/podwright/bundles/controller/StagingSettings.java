package dev.podwright.bundles.controller;

import dev.podwright.injection.HelperImage;
import dev.podwright.registry.RegistryRoute;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * How the platform wants bundles staged.
 *
 * @param account the controller's own, as {@code namespace:name}
 * @param routes where registries really are
 * @param collectAfter how long a bundle may go unused; empty to keep bundles for ever
 */
public record StagingSettings(
    HelperImage helper,
    WorkloadKinds kinds,
    String account,
    Function<String, RegistryRoute> routes,
    List<String> toleratedTaints,
    Optional<Duration> collectAfter) {}
