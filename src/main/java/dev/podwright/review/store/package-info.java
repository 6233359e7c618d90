/** The cluster's policies: watched, compiled, and kept with their problems. */
@NullMarked
package dev.podwright.review.store;

import org.jspecify.annotations.NullMarked;
