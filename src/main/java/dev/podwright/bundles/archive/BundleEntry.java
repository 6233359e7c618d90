package dev.podwright.bundles.archive;

/** A file in a bundle. */
record BundleEntry(String name, long size, boolean executable) {}
