package dev.podwright.feature.bundles;

import static java.util.Objects.requireNonNull;

import dev.podwright.api.Annotations;
import dev.podwright.api.BundleRef;
import dev.podwright.engine.Code;
import dev.podwright.engine.Feature;
import dev.podwright.engine.Finding;
import dev.podwright.engine.Helper;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.Stage;
import dev.podwright.engine.Submission;
import dev.podwright.json.Edits;
import dev.podwright.json.Json;
import dev.podwright.workload.Container;
import dev.podwright.workload.KubeRay;
import dev.podwright.workload.Meta;
import dev.podwright.workload.OperatorCommand;
import dev.podwright.workload.Owner;
import dev.podwright.workload.PodTemplate;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.node.ObjectNode;

/** Gives a pod the volumes for its source bundle, and holds it back until the bundle is staged. */
public final class BundleFeature implements Feature {
  private static final String VOLUMES = "volumes";
  private static final String MOUNTS = "volumeMounts";
  private static final String GATES = "schedulingGates";

  @Override
  public void annotate(PodReview review) {
    if (review.stored().isEmpty()
        && review.submission().kind().nature() != WorkloadKind.Nature.BUILT_IN) {
      record(review, Resolution.of(review));
    }
  }

  @Override
  public void mutate(PodReview review) {
    PodTemplate pod = review.pod();
    if (review.stored().isPresent()) {
      Meta.setLabel(
          pod.node(), BundleRef.LABEL, Meta.label(review.stored().get().node(), BundleRef.LABEL));
      return;
    }
    Optional<Resolution> resolution = Resolution.of(review);
    Optional<Code> code = resolution.map(found -> addVolumes(review, found));
    if (code.isEmpty()) {
      Edits.removeNamed(pod.spec(), VOLUMES, Helper.SOURCE_VOLUME);
      Edits.removeNamed(pod.spec(), VOLUMES, Helper.CLAIM_VOLUME);
    }
    for (Container container : pod.containers(Container.Role.REGULAR)) {
      if (code.filter(found -> found.containers().contains(container.name())).isPresent()) {
        Edits.putNamed(container.node(), MOUNTS, Helper.sourceMount(container));
      } else {
        Edits.removeNamed(container.node(), MOUNTS, Helper.SOURCE_VOLUME);
      }
    }
    code.ifPresent(review::setCode);
    record(review, resolution);
    if (Edits.named(pod.spec().path(Container.Role.INIT.field()), KubeRay.WAITER)
        instanceof ObjectNode waiter) {
      Edits.removeNamed(waiter, MOUNTS, Helper.SOURCE_VOLUME);
    }
    if (review.submission().kind().isPod()) {
      resolution.ifPresent(
          found -> Meta.setLabel(pod.node(), BundleRef.LABEL, found.bundle().labelValue()));
    }
    // Only the controller lifts a gate, so there is none where it may not be running.
    // The API server refuses one on a pod that names its node.

    if (review.stage() == Stage.MUTATE
        && review.submission().kind().isPod()
        && Json.text(pod.spec(), "nodeName").isEmpty()
        && resolution.filter(found -> !found.isStaged()).isPresent()) {
      Edits.putNamed(pod.spec(), GATES, Json.object().put("name", BundleRef.GATE));
    } else {
      Edits.removeNamed(pod.spec(), GATES, BundleRef.GATE);
    }
  }

  @Override
  public void check(PodReview review) {
    if (review.stored().isEmpty()) {
      new BundleCheck(new Request(review)).run();
    }
  }

  /**
   * A kind that makes pods for ever has none, since it should follow a SourceBundle that is
   * replaced.
   */
  private static void record(PodReview review, Optional<Resolution> resolution) {
    WorkloadKind kind = review.submission().kind();
    if (resolution.isPresent() && kind.nature() != WorkloadKind.Nature.BUILT_IN) {
      BundleRef bundle = resolution.get().bundle();
      Map<String, BundleRef> own =
          Map.of(
              resolution.get().asked(),
              bundle.travels() ? bundle : new BundleRef(bundle.digest(), bundle.claimName()));
      review.pod().setAnnotation(Annotations.SOURCE_RECORDS, BundleRef.annotation(own));
      if (!kind.isBuiltIn() && Owner.of(review.submission().object()).isEmpty()) {
        ObjectNode workload = review.workload().object();
        Map<String, BundleRef> records =
            BundleRef.records(Meta.annotation(workload, Annotations.SOURCE_RECORDS));
        records.putAll(own);
        Meta.setAnnotation(workload, Annotations.SOURCE_RECORDS, BundleRef.annotation(records));
      }
    }
    var request = new Request(review);
    if (kind.equals(WorkloadKinds.RAY_JOB)
        && KubeRay.isNode(review.pod())
        && (resolution.isPresent() || request.asked().isEmpty())) {
      new RayWorkingDir(request).set(resolution.map(Resolution::bundle));
    }
  }

  private static Code addVolumes(PodReview review, Resolution found) {
    ObjectNode spec = review.pod().spec();
    String claim = found.bundle().claimName();
    ObjectNode source = Json.object().put("name", Helper.SOURCE_VOLUME);
    source.putObject("emptyDir");
    Edits.putNamed(spec, VOLUMES, source);
    // A pod with two volumes for one claim never starts, where the volume has to be attached.
    String volume =
        spec.path(VOLUMES)
            .valueStream()
            .filter(own -> Json.text(own, "persistentVolumeClaim", "claimName").equals(claim))
            .map(own -> Json.text(own, "name"))
            .filter(name -> !Helper.VOLUMES.contains(name))
            .findFirst()
            .orElse(Helper.CLAIM_VOLUME);
    if (volume.equals(Helper.CLAIM_VOLUME)) {
      ObjectNode added = Json.object().put("name", volume);
      added.putObject("persistentVolumeClaim").put("claimName", claim).put("readOnly", true);
      Edits.putNamed(spec, VOLUMES, added);
    } else {
      Edits.removeNamed(spec, VOLUMES, Helper.CLAIM_VOLUME);
    }
    var request = new Request(review);
    List<String> containers = request.containers();
    // An MPI worker goes on running sshd.
    boolean runsEntrypoint =
        !request.entrypoint().isEmpty()
            && !OperatorCommand.runsSshd(
                review.pod(),
                requireNonNull(review.pod().containersByName().get(containers.get(0))));
    return new Code(
        found.bundle(),
        volume,
        containers,
        runsEntrypoint ? Map.of(containers.get(0), request.entrypoint()) : Map.of(),
        KubeRay.isNode(review.pod()));
  }

  @Override
  public void checkWorkload(Submission submission, Consumer<Finding> findings) {
    String asked = Meta.annotation(submission.object(), Annotations.SOURCE_BUNDLE);
    if (submission.kind().equals(WorkloadKinds.RAY_JOB)
        && submission.stored() == null
        && !asked.isEmpty()
        && !submission.object().path("spec").path("clusterSelector").isEmpty()) {
      findings.accept(
          new Finding(
              Finding.Level.DENY,
              Finding.BUILT_IN,
              "metadata.annotations." + Annotations.SOURCE_BUNDLE,
              asked,
              "cannot reach a Ray cluster that is already running",
              "Give the RayJob a rayClusterSpec, or put the annotation on the RayCluster."));
    }
  }
}
