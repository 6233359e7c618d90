/** Registry credentials, from pull secrets, Docker's config.json and its credential helpers. */
@NullMarked
package dev.podwright.registry.credentials;

import org.jspecify.annotations.NullMarked;
