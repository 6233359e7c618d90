/**
 * The command line: picocli classes that parse options, call the other packages and choose the exit
 * status.
 */
@NullMarked
package dev.podwright.cli;

import org.jspecify.annotations.NullMarked;
