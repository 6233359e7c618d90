/**
 * Puts SourceBundles on their claims, releases the pods that wait for them, and collects unused
 * ones.
 */
@NullMarked
package dev.podwright.bundle.controller;

import org.jspecify.annotations.NullMarked;
