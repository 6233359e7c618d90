/** Decides which source bundle a pod runs, and whether it has to wait for it. */
@NullMarked
package dev.podwright.bundles.admission;

import org.jspecify.annotations.NullMarked;
