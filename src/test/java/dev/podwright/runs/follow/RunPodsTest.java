package dev.podwright.runs.follow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.k8s.Meta;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.support.ControllerHarness;
import dev.podwright.support.InMemoryApiServer;
import dev.podwright.workload.WorkloadKinds;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

class RunPodsTest {
  private final ControllerHarness harness = new ControllerHarness();
  private final RunPods pods = new RunPods(harness.cluster, WorkloadKinds.STANDARD);
  private final Run run =
      new Run(WorkloadKinds.JOB_SET, put(WorkloadKinds.JOB_SET.resource(), "train"));

  private ObjectNode put(Resource resource, String name) {
    ObjectNode object = resource.newObject();
    object.putObject("metadata").put("namespace", "team").put("name", name);
    return harness.put(resource, object);
  }

  private ObjectNode put(Resource resource, String name, Resource ownedBy, ObjectNode owner) {
    return harness.put(resource, Owner.of(ownedBy, ObjectRef.of(owner)).own(put(resource, name)));
  }

  private List<String> names() {
    return pods.list(run).stream().map(Meta::name).toList();
  }

  @Test
  void itFindsPodsThroughTheirOwnersAndReadsEachOwnerOnce() {
    ObjectNode job = put(Resource.JOBS, "train-0", run.resource(), run.object());
    put(Resource.PODS, "a", Resource.JOBS, job);
    put(Resource.PODS, "b", Resource.JOBS, job);
    put(Resource.PODS, "bare");
    put(Resource.PODS, "other", Resource.JOBS, put(Resource.JOBS, "other"));

    assertThat(names()).containsExactly("a", "b");
    assertThat(harness.takeRequests())
        .containsExactly("GET team/pods", "GET team/jobs/train-0", "GET team/jobs/other");
    assertThat(names()).containsExactly("a", "b");
    assertThat(harness.takeRequests()).containsExactly("GET team/pods");
  }

  @Test
  void anOwnerThatIsForbiddenReplacedOrInALoopLeadsNowhere() {
    for (String name : List.of("forbidden", "replaced", "loop")) {
      put(
          Resource.PODS,
          name,
          Resource.JOBS,
          put(Resource.JOBS, name, run.resource(), run.object()));
    }
    harness.server.answer(
        "GET team/jobs/forbidden", request -> InMemoryApiServer.failure(403, "Forbidden", "No."));
    harness.delete(Resource.JOBS, "team/replaced");
    put(Resource.JOBS, "replaced", run.resource(), run.object());
    put(Resource.JOBS, "loop", Resource.JOBS, put(Resource.JOBS, "loop"));

    assertThat(names()).isEmpty();
  }
}
