/** A platform team's own tests of its policies. */
@NullMarked
package dev.podwright.check.policytest;

import org.jspecify.annotations.NullMarked;
