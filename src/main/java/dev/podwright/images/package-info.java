/** ImagePolicy: rewrites and pins images, then checks them. */
@NullMarked
package dev.podwright.images;

import org.jspecify.annotations.NullMarked;
