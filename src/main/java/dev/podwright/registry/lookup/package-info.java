/**
 * Looks up images' digests, commands and signatures without reading their layers, and caches the
 * answers.
 */
@NullMarked
package dev.podwright.registry.lookup;

import org.jspecify.annotations.NullMarked;
