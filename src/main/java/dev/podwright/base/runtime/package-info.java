/** The threads of the programs that run in pods. */
@NullMarked
package dev.podwright.base.runtime;

import org.jspecify.annotations.NullMarked;
