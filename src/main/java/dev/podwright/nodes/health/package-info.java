/**
 * Taints nodes that show a hardware fault, tests them with a Job, and lifts the taint when that
 * passes.
 */
@NullMarked
package dev.podwright.nodes.health;

import org.jspecify.annotations.NullMarked;
