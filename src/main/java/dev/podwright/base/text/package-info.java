/** Turns users' text into something safe and short enough for a message, and matches names. */
@NullMarked
package dev.podwright.base.text;

import org.jspecify.annotations.NullMarked;
