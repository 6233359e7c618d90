/**
 * Pre-pulls the images of the workloads that wait in a queue, and writes the status of NodeWarmups.
 * The health package keeps the start-up taint on new nodes.
 */
@NullMarked
package dev.podwright.nodes.warmup;

import org.jspecify.annotations.NullMarked;
