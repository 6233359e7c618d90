/** Checks an installation from the outside, and says how to fix it. */
@NullMarked
package dev.podwright.doctor;

import org.jspecify.annotations.NullMarked;
