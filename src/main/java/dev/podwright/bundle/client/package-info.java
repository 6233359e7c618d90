/** The user's side of source bundles: packs a folder, has it staged, and submits a workload. */
@NullMarked
package dev.podwright.bundle.client;

import org.jspecify.annotations.NullMarked;
