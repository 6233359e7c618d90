/** A NodeHealthPolicy, compiled: which log lines, conditions and Events count as a fault. */
@NullMarked
package dev.podwright.nodehealth.policy;

import org.jspecify.annotations.NullMarked;
