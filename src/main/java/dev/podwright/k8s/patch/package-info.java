/** Derives and applies the kinds of patch that Kubernetes knows. */
@NullMarked
package dev.podwright.k8s.patch;

import org.jspecify.annotations.NullMarked;
