/** Reads kubeconfigs as kubectl does, and keeps the credentials that they lead to fresh. */
@NullMarked
package dev.podwright.kube.auth;

import org.jspecify.annotations.NullMarked;
