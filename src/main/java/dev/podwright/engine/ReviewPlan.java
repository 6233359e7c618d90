package dev.podwright.engine;

import dev.podwright.workload.WorkloadKind;

/**
 * What one review does. It follows from the stage and the submission alone, and no other part of
 * the engine looks at the stage.
 *
 * @param returnsChanges whether the caller gets the changed object. Otherwise the changes are made
 *     only to judge the result
 * @param looksUpOwners whether templates inherit annotations from the workloads that the submission
 *     was made from
 * @param checksWorkload whether the fields outside its templates are checked too
 * @param passesPlacementEdits whether a template is skipped when an update changes only where its
 *     pods run
 * @param isLastReview whether nobody will review the pods that are made from it, as with the proxy
 *     and {@code podwright check}
 * @param createsPod whether the result is a pod that the API server stores next, so that a
 *     controller can act on it
 * @param scansStored whether the workload was admitted earlier, perhaps under other policies
 * @param listsImages whether the caller wants {@link Decision#imagesToCopy()}
 */
public record ReviewPlan(
    Changes changes,
    Checks checks,
    boolean returnsChanges,
    boolean looksUpOwners,
    boolean checksWorkload,
    boolean passesPlacementEdits,
    boolean isLastReview,
    boolean createsPod,
    boolean scansStored,
    boolean listsImages) {

  /** How far the features' changes go. */
  public enum Changes {
    /** The pod is judged as it came. */
    NONE,
    /**
     * The containers are left to the pods. Features deny nothing, since the validating webhook
     * finds the same and lists it with everything else.
     */
    ANNOTATIONS,
    ALL
  }

  /** When the features' checks run. */
  public enum Checks {
    NEVER,
    /**
     * Another mutating webhook may yet fix the pod, so checks wait for the validating webhook. But
     * a denial lists every violation.
     */
    IF_DENIED,
    ALWAYS
  }

  public static ReviewPlan of(Stage stage, Submission submission) {
    WorkloadKind kind = submission.kind();
    boolean creates = submission.stored() == null;
    Changes changes =
        switch (stage) {
          case ANNOTATE -> Changes.ANNOTATIONS;
          case MUTATE ->
              !kind.immutable() || (creates && submission.isKueueCopy())
                  ? Changes.ANNOTATIONS
                  : Changes.ALL;
          case VALIDATE, SCAN -> kind.isPod() ? Changes.NONE : Changes.ALL;
          case OFFLINE, LIST_IMAGES -> Changes.ALL;
        };
    boolean validates = stage != Stage.ANNOTATE && stage != Stage.MUTATE;
    return new ReviewPlan(
        changes,
        validates ? Checks.ALWAYS : changes == Changes.ALL ? Checks.IF_DENIED : Checks.NEVER,
        /* returnsChanges= */ stage != Stage.VALIDATE && stage != Stage.SCAN,
        /* looksUpOwners= */ changes != Changes.NONE && (creates || !kind.isBuiltIn()),
        /* checksWorkload= */ validates,
        /* passesPlacementEdits= */ stage == Stage.VALIDATE && !kind.isBuiltIn(),
        /* isLastReview= */ stage == Stage.OFFLINE || stage == Stage.LIST_IMAGES,
        /* createsPod= */ stage == Stage.MUTATE && kind.isPod() && creates,
        /* scansStored= */ stage == Stage.SCAN,
        /* listsImages= */ stage == Stage.LIST_IMAGES);
  }
}
