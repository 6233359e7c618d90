/**
 * Source bundles: choosing a folder's files, packing them reproducibly, and verifying and
 * extracting an untrusted archive. The zip format is read and written here, and not by a library,
 * because a digest must outlive any library's choice of layout, and because a library loads a
 * hostile archive's whole directory before a limit can be applied.
 */
@NullMarked
package dev.podwright.bundles.archive;

import org.jspecify.annotations.NullMarked;
