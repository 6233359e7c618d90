/** Reads kubeconfigs as kubectl does, and keeps the credentials that they lead to fresh. */
@NullMarked
package dev.podwright.k8s.auth;

import org.jspecify.annotations.NullMarked;
