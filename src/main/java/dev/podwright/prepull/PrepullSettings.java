package dev.podwright.prepull;

import dev.podwright.injection.HelperImage;

/**
 * How the installation runs pre-pulls.
 *
 * @param maxImages how many DaemonSets there may be. 0 turns pre-pulls off
 */
public record PrepullSettings(HelperImage helper, int maxImages) {
  /** The chart makes it, and exempts it from the webhook. */
  public static final String NAMESPACE = "podwright-prepull";
}
