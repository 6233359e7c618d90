package dev.podwright.proxy;

import dev.podwright.audit.Verdict;
import dev.podwright.policy.Policies;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.review.ReviewerFactory;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What the proxy reviews with.
 *
 * @param policies empty while they are not loaded
 * @param log receives every verdict with a finding, and must not block
 */
public record ReviewContext(
    ReviewerFactory reviewers,
    RegistryClient registry,
    Supplier<Optional<Policies>> policies,
    Consumer<Verdict> log,
    MeterRegistry metrics) {}
