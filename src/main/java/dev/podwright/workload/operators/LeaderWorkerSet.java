package dev.podwright.workload.operators;

import dev.podwright.k8s.Meta;
import tools.jackson.databind.JsonNode;

/** The names that the LeaderWorkerSet controller gives to things. */
public final class LeaderWorkerSet {
  private static final String NAME_LABEL = "leaderworkerset.sigs.k8s.io/name";

  private LeaderWorkerSet() {}

  /** The LeaderWorkerSet that a StatefulSet or a pod was made for, or "". */
  public static String nameOn(JsonNode object) {
    return Meta.label(object, NAME_LABEL);
  }
}
