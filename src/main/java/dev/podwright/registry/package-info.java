/**
 * What every request to an OCI registry needs: the registry settings, with their routes and stored
 * credentials, the HTTP transport, and the parser of manifests.
 */
@NullMarked
package dev.podwright.registry;

import org.jspecify.annotations.NullMarked;
