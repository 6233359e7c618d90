/**
 * Signs in to registries: token services, Docker's logins, Azure workload identity and the
 * kubelet's credential providers.
 */
@NullMarked
package dev.podwright.registry.auth;

import org.jspecify.annotations.NullMarked;
