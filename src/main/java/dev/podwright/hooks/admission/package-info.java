/**
 * StartupHooks and NamespaceHooks: which scripts run in which containers. The injection package
 * puts them into the pod.
 */
@NullMarked
package dev.podwright.hooks.admission;

import org.jspecify.annotations.NullMarked;
