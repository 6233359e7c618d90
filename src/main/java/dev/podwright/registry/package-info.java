/**
 * An asynchronous client for OCI registries, and its settings. It looks up images without reading
 * their layers, and transfers one-file artifacts.
 */
@NullMarked
package dev.podwright.registry;

import org.jspecify.annotations.NullMarked;
