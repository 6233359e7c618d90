/** What commands print with: a terminal's streams, colours and tables. */
@NullMarked
package dev.podwright.console;

import org.jspecify.annotations.NullMarked;
