/** Reads YAML and JSON files as kubectl does, and writes YAML that kubectl reads back. */
@NullMarked
package dev.podwright.base.yaml;

import org.jspecify.annotations.NullMarked;
