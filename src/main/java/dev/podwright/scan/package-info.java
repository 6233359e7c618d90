/** The background scan: what today's policies say of the workloads that are already there. */
@NullMarked
package dev.podwright.scan;

import org.jspecify.annotations.NullMarked;
