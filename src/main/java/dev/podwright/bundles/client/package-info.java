/** The user's side of source bundles: packs a folder, pushes it, and fetches it again. */
@NullMarked
package dev.podwright.bundles.client;

import org.jspecify.annotations.NullMarked;
