/** Pushes and pulls artifacts that hold one file, such as a source bundle. */
@NullMarked
package dev.podwright.registry.transfer;

import org.jspecify.annotations.NullMarked;
