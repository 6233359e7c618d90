/**
 * What all controllers share: their context, the work queue, and the writers of statuses and
 * Events.
 */
@NullMarked
package dev.podwright.k8s.reconcile;

import org.jspecify.annotations.NullMarked;
