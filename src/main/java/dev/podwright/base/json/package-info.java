/**
 * Reads and edits raw JSON trees, and derives patches from them. Workloads never pass through a
 * typed model, so fields that are newer than Podwright survive.
 */
@NullMarked
package dev.podwright.base.json;

import org.jspecify.annotations.NullMarked;
