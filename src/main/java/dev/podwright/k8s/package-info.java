/** Kubernetes' own concepts, on raw JSON: resources, metadata, owners, quantities and list keys. */
@NullMarked
package dev.podwright.k8s;

import org.jspecify.annotations.NullMarked;
