/**
 * What all controllers share: the work queue, their Events, and help with the pods that they
 * create.
 */
@NullMarked
package dev.podwright.k8s.reconcile;

import org.jspecify.annotations.NullMarked;
