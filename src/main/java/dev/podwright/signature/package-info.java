/** Verifies Notation and cosign signatures that have been fetched. It contacts nothing. */
@NullMarked
package dev.podwright.signature;

import org.jspecify.annotations.NullMarked;
