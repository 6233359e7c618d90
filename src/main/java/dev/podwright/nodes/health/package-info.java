/**
 * Taints nodes that show a hardware fault, tests them with a Job, and lifts the taint when that
 * passes. It also lifts the start-up taint of new nodes. Begin at NodeHealthController, which
 * carries out what NodePlanner decides.
 */
@NullMarked
package dev.podwright.nodes.health;

import org.jspecify.annotations.NullMarked;
