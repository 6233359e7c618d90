/** What all controllers need: a queue of things to reconcile, and a way to leave Events. */
@NullMarked
package dev.podwright.reconcile;

import org.jspecify.annotations.NullMarked;
