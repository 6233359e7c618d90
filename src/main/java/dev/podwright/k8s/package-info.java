/**
 * Kubernetes' own concepts, with no I/O: resources, owners, nodes, statuses and Podwright's pods.
 */
@NullMarked
package dev.podwright.k8s;

import org.jspecify.annotations.NullMarked;
