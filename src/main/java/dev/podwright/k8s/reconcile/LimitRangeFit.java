package dev.podwright.k8s.reconcile;

import dev.podwright.k8s.LimitRange;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Resources for a pod of Podwright's own, which quotas and LimitRanges accept. */
public final class LimitRangeFit {

  private LimitRangeFit() {}

  /**
   * Sets the request and the limit of one resource, as near to those wanted as the ranges allow.
   */
  public static void set(
      ObjectNode container,
      String resource,
      String request,
      String limit,
      List<JsonNode> limitRanges) {
    LimitRange.fit(
        container, resource, request, limit, limitRanges.stream().map(LimitRange::of).toList());
  }
}
