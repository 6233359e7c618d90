/** Submits a researcher's workload with its code. */
@NullMarked
package dev.podwright.runs.submit;

import org.jspecify.annotations.NullMarked;
