/** Assembles and runs the servers, from settings that the command line has checked. */
@NullMarked
package dev.podwright.app;

import org.jspecify.annotations.NullMarked;
