/** Talks to the Kubernetes API: requests, lists, watches and Events. */
@NullMarked
package dev.podwright.k8s.client;

import org.jspecify.annotations.NullMarked;
