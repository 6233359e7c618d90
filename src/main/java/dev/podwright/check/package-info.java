/** The work of {@code check} and {@code test}: reviews outside admission, and their reports. */
@NullMarked
package dev.podwright.check;

import org.jspecify.annotations.NullMarked;
