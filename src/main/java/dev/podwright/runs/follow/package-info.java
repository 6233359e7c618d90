/**
 * Workloads that a researcher has submitted: finds them, lists them, follows them to their end, and
 * fetches their code.
 */
@NullMarked
package dev.podwright.runs.follow;

import org.jspecify.annotations.NullMarked;
