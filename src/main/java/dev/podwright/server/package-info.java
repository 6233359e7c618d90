/**
 * What Podwright's HTTP servers share: the limits on connections, request bodies and memory, and
 * the health checks.
 */
@NullMarked
package dev.podwright.server;

import org.jspecify.annotations.NullMarked;
