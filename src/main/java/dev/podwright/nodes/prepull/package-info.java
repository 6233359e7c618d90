/** Resolves and checks each CuratedImage's digest, and keeps it pulled with one DaemonSet. */
@NullMarked
package dev.podwright.nodes.prepull;

import org.jspecify.annotations.NullMarked;
