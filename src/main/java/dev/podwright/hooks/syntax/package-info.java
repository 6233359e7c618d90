/** Asks bash about a script, without running it. */
@NullMarked
package dev.podwright.hooks.syntax;

import org.jspecify.annotations.NullMarked;
