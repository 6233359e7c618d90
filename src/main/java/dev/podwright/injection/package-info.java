/**
 * What Podwright puts into a pod so that something can run before a container's command: the init
 * container, its volume and the command prefix.
 */
@NullMarked
package dev.podwright.injection;

import org.jspecify.annotations.NullMarked;
