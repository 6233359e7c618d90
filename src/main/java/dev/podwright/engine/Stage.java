package dev.podwright.engine;

/** Which part of admission is being asked. */
public enum Stage {
  /** The mutating webhook, for workloads whose containers are left to their pods. */
  ANNOTATE,
  /** The mutating webhook. It denies only when a change that a policy demands cannot be made. */
  MUTATE,
  /** The validating webhook. A Pod is judged as it is; any other kind, as its pods would be. */
  VALIDATE,
  /**
   * The background scan. It judges as the validating webhook does, and also reports the changes
   * that a stored pod lacks.
   */
  SCAN,
  /** Both at once, for callers that never see the pods: every kind's templates are mutated. */
  OFFLINE,
  /** The same, and it also finds the images that their mirrors lack. */
  LIST_IMAGES
}
