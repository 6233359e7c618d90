/** Certificates and keys as PEM text. */
@NullMarked
package dev.podwright.base.pem;

import org.jspecify.annotations.NullMarked;
