/**
 * NodeHealthPolicies and NodeWarmups, compiled: what counts as a fault, and what a new node waits
 * for.
 */
@NullMarked
package dev.podwright.nodes.policy;

import org.jspecify.annotations.NullMarked;
