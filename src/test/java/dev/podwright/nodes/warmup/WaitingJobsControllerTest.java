package dev.podwright.nodes.warmup;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.api.NodeWarmupStatus;
import dev.podwright.catalog.Catalog;
import dev.podwright.engine.Answer;
import dev.podwright.images.CompiledCuratedImage;
import dev.podwright.images.CompiledImagePolicy;
import dev.podwright.injection.HelperImage;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.nodes.policy.CompiledNodeWarmup;
import dev.podwright.nodes.prepull.PrepullSettings;
import dev.podwright.registry.lookup.Inspection;
import dev.podwright.review.Lookups;
import dev.podwright.review.Reviewer;
import dev.podwright.support.ControllerHarness;
import dev.podwright.support.InMemoryApiServer;
import dev.podwright.support.ReleasedStatus;
import dev.podwright.support.Reviews;
import dev.podwright.workload.WorkloadKinds;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitingJobsControllerTest {
  private static final Resource WARMUPS = CompiledNodeWarmup.TYPE.resource();
  private static final String IMAGE = "a.io/x:1";
  private static final String POD_NAME = "waiting-eaab278c6e-df3b3bd25e";
  private static final String POD = "podwright-prepull/" + POD_NAME;
  private static final String CREATE = "POST podwright-prepull/pods";
  private static final String DELETE = "DELETE podwright-prepull/pods/" + POD_NAME;
  private static final String READ_JOB = "GET team/jobs/j";

  private final ControllerHarness harness = new ControllerHarness();
  private Answer<Inspection> registryAnswer = new Answer.Failed<>("it is down", true);
  private WaitingJobsController controller;
  private int statusChanges;

  @BeforeEach
  void aJobWaitsForOneNode() {
    harness.put(
        WARMUPS,
        "{metadata: {name: w, uid: u-1}, spec: {waitingJobs: {}, tolerations: [{key: spot, operator: Exists}]}}");
    harness.put(Resource.NODES, "metadata: {name: n1}");
    submit("j", IMAGE);
  }

  private void submit(String name, String image) {
    harness.put(
        Resource.JOBS,
        """
        metadata: {name: %s, namespace: team}
        spec: {suspend: true, template: {spec: {containers: [{name: c, image: '%s'}]}}}
        """
            .formatted(name, image));
  }

  private void start() {
    HelperImage helper = Reviews.helper(Reviews.HELPER);
    var images =
        new JobImages(
            new Reviewer(
                Catalog.STANDARD.pipeline(helper), WorkloadKinds.STANDARD, Lookups.OFFLINE),
            (image, credentials) -> completedFuture(registryAnswer),
            harness.clock);
    var settings = new PrepullSettings(helper, 1, List.of("example.com/starting"));
    harness.start(
        (context, policies) -> {
          controller = new WaitingJobsController(context, policies, settings, images);
          controller.onStatusChange(() -> statusChanges++);
          return controller;
        });
    pass(1);
  }

  /** Leaves the pod pulling, and forgets the requests that made it. */
  private void startPulling() {
    start();
    assertThat(harness.takeRequests()).containsExactly(READ_JOB, CREATE);
  }

  private void pass(int seconds) {
    harness.advance(Duration.ofSeconds(seconds));
  }

  private void edit(Resource resource, String name, String patch) {
    harness.edit(resource, name, patch);
    pass(2);
  }

  private NodeWarmupStatus.Prepulls status() {
    return controller.statuses().orElseThrow().get("w");
  }

  private List<String> leftOut() {
    return status().leftOutImages().stream()
        .map(entry -> entry.reason() + ": " + entry.message())
        .toList();
  }

  @Test
  void theImageIsPulledWhileTheJobWaitsAndThePodGoesWhenItStarts() {
    startPulling();
    assertThat(status().images())
        .containsExactly(new NodeWarmupStatus.Image(IMAGE, "team/Job/j", "0/1"));
    statusChanges = 0;
    edit(
        Resource.PODS,
        POD,
        "status: {phase: Failed, containerStatuses: [{state: {terminated: {containerID: c}}}]}");
    assertThat(status().images().get(0).nodes()).isEqualTo("1/1");
    assertThat(statusChanges).isEqualTo(1);

    edit(Resource.JOBS, "team/j", "spec: {suspend: false}");
    assertThat(harness.takeRequests()).containsExactly(DELETE);
    assertThat(status().images()).isEmpty();
  }

  @Test
  void thePodIsTheReleasedOne() {
    harness.put(
        Resource.LIMIT_RANGES,
        """
        metadata: {name: r, namespace: podwright-prepull}
        spec: {limits: [{min: {cpu: 50m}, max: {memory: 32Mi}, maxLimitRequestRatio: {memory: '2'}}]}
        """);
    start();
    assertThat(harness.server.requests)
        .filteredOn(request -> request.toString().equals(CREATE))
        .extracting(InMemoryApiServer.Request::body)
        .containsExactly(ReleasedStatus.object("waiting-job-pod"));
  }

  @Test
  void aJobsStatusAndANodesHeartbeatCauseNoRequestButANewLabelCausesAReview() {
    startPulling();
    edit(Resource.JOBS, "team/j", "status: {active: 0}");
    edit(Resource.NODES, "n1", "status: {conditions: [{type: Ready, status: 'True'}]}");
    pass(3600);
    assertThat(harness.takeRequests()).isEmpty();
    edit(Resource.JOBS, "team/j", "metadata: {labels: {a: b}}");
    assertThat(harness.takeRequests()).containsExactly(READ_JOB);
  }

  @Test
  void aNewLeaderPlansOnlyWhenItHasReadEveryJobAndSoKeepsTheirPods() {
    startPulling();
    submit("k", "a.io/y:1");
    statusChanges = 0;
    start();
    pass(300);
    assertThat(statusChanges).isEqualTo(1);
    assertThat(harness.takeRequests()).containsExactlyInAnyOrder(READ_JOB, "GET team/jobs/k");
  }

  /** The write that fails makes the controller plan again, before the watch shows the other. */
  @ParameterizedTest
  @CsvSource({CREATE + "," + DELETE, DELETE + "," + CREATE})
  void aLaggingWatchCausesNoSecondWrite(String succeeding, String failing) {
    startPulling();
    harness.server.answer(
        failing, request -> InMemoryApiServer.failure(500, "InternalError", "down"));
    harness.delete(Resource.NODES, "n1");
    harness.put(Resource.NODES, "metadata: {name: n2}");
    harness.server.letWatchesLag(true);
    pass(10);
    assertThat(harness.takeWrites()).hasSizeGreaterThan(2).containsOnlyOnce(succeeding);
  }

  @Test
  void aFailedPullIsDeletedAndTriedAgainAfterTenMinutes() {
    startPulling();
    edit(
        Resource.PODS,
        POD,
        "status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: denied}}}]}");
    assertThat(leftOut())
        .containsExactly("PullFailed: Node n1 could not pull it without a pull secret: denied");
    pass(590);
    assertThat(harness.takeWrites()).containsExactly(DELETE);
    pass(70);
    assertThat(harness.takeWrites()).containsExactly(CREATE);
  }

  @Test
  void aNodeThatRefusesThePodIsPassedOver() {
    harness.put(Resource.NODES, "metadata: {name: n2}");
    harness.edit(WARMUPS, "w", "spec: {waitingJobs: {maxNodes: 1}}");
    startPulling();
    edit(Resource.PODS, POD, "status: {phase: Failed, reason: OutOfpods}");
    assertThat(harness.all(Resource.PODS))
        .extracting(pod -> PullPod.of(pod).node())
        .containsExactly("n2");
  }

  @Test
  void aRefusedPodIsReportedAndNotSentAgainSoon() {
    harness.server.answer(
        CREATE, request -> InMemoryApiServer.failure(403, "Forbidden", "no room"));
    start();
    pass(500);
    assertThat(harness.takeWrites()).containsExactly(CREATE);
    assertThat(leftOut()).containsExactly("PodRefused: The pod that pulls it was refused: no room");
  }

  @Test
  void aCreationThatFailedIsTriedAgainAtOnce() {
    harness.server.answer(
        CREATE, request -> InMemoryApiServer.failure(500, "InternalError", "down"));
    start();
    harness.server.answer(CREATE, null);
    pass(2);
    assertThat(harness.all(Resource.PODS)).extracting(Meta::name).containsExactly(POD_NAME);
  }

  @Test
  void aNewPolicyThatDeniesTheJobEndsItsPull() {
    startPulling();
    harness.put(
        CompiledImagePolicy.TYPE.resource(), "{metadata: {name: p}, spec: {allow: [b.io]}}");
    pass(2);
    assertThat(harness.takeWrites()).containsExactly(DELETE);
    assertThat(leftOut()).singleElement().asString().startsWith("PolicyDenied: ImagePolicy/p");
  }

  @Test
  void aCuratedImageTakesTheLastSlot() {
    startPulling();
    harness.put(
        CompiledCuratedImage.TYPE.resource(),
        "{metadata: {name: c}, spec: {image: 'a.io/c:1'}, status: {daemonSet: prepull-c}}");
    pass(2);
    assertThat(harness.takeWrites()).containsExactly(DELETE);
    assertThat(leftOut()).singleElement().asString().startsWith("NoSlot: The chart's");
  }

  @Test
  void aSizeThatCouldNotBeReadIsAskedForAgainAfterAMinute() {
    harness.edit(WARMUPS, "w", "spec: {waitingJobs: {maxImageSize: 1Gi}}");
    start();
    assertThat(leftOut()).singleElement().asString().startsWith("Unreadable: ");
    registryAnswer = new Answer.Found<>(new Inspection(Reviews.DIGEST, List.of()));
    pass(61);
    assertThat(harness.takeWrites()).containsExactly(CREATE);
  }
}
