package dev.podwright.nodes.prepull;

import dev.podwright.injection.HelperImage;
import java.util.List;

/**
 * How the installation runs pre-pulls.
 *
 * @param maxImages how many DaemonSets there may be. 0 turns pre-pulls off
 * @param startupTaints the keys of new nodes' start-up taints, which pre-pulls tolerate
 */
public record PrepullSettings(HelperImage helper, int maxImages, List<String> startupTaints) {
  /** The chart makes it, and exempts it from the webhook. */
  public static final String NAMESPACE = "podwright-prepull";
}
