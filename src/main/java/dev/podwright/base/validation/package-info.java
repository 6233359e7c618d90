/** Checks a document against a record type, and reports every mistake with its field. */
@NullMarked
package dev.podwright.base.validation;

import org.jspecify.annotations.NullMarked;
