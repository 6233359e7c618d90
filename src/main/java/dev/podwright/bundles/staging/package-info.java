/** What runs in pods to put a bundle on a claim, and to unpack it from there. */
@NullMarked
package dev.podwright.bundles.staging;

import org.jspecify.annotations.NullMarked;
