/** Everything that talks to the Kubernetes API. */
@NullMarked
package dev.podwright.k8s.client;

import org.jspecify.annotations.NullMarked;
