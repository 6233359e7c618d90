/**
 * Records verdicts as JSON log lines, as Events and in the denial history, off the request path and
 * in bounded memory.
 */
@NullMarked
package dev.podwright.audit;

import org.jspecify.annotations.NullMarked;
