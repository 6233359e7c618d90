/** The agent on each node, which reports the faults in its kernel's log. */
@NullMarked
package dev.podwright.nodes.agent;

import org.jspecify.annotations.NullMarked;
