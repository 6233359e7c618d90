/**
 * The main classes that run in pods. Manifests and admitted workloads name them, so their names
 * never change.
 */
@NullMarked
package dev.podwright.helper;

import org.jspecify.annotations.NullMarked;
