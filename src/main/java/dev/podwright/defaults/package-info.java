/** PodDefaults: fills in what a pod leaves unset, and holds it to what is locked. */
@NullMarked
package dev.podwright.defaults;

import org.jspecify.annotations.NullMarked;
