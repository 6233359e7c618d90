/**
 * Puts SourceBundles on their claims, releases the pods that wait for them, and collects unused
 * ones.
 */
@NullMarked
package dev.podwright.bundles.controller;

import org.jspecify.annotations.NullMarked;
