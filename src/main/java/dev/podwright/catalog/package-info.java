/** The only list of the features, and of the kinds of policy. */
@NullMarked
package dev.podwright.catalog;

import org.jspecify.annotations.NullMarked;
