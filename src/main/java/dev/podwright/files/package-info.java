/**
 * Loads policies, manifests and settings from the files that users name, and reloads a folder of
 * policies.
 */
@NullMarked
package dev.podwright.files;

import org.jspecify.annotations.NullMarked;
