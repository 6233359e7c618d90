package dev.podwright.support;

import dev.podwright.base.json.Json;
import dev.podwright.catalog.Catalog;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.patch.MergePatch;
import dev.podwright.k8s.reconcile.Controller;
import dev.podwright.k8s.reconcile.ControllerContext;
import dev.podwright.k8s.reconcile.ControllerStarter;
import dev.podwright.policy.ScriptSyntax;
import dev.podwright.review.store.PolicyStore;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs controllers against an {@link InMemoryApiServer}, on the test's own thread. A test stores
 * objects, lets time pass, and checks what was written:
 *
 * <pre>
 * harness.start((context, policies) -> new HookFailureController(context, policies));
 * harness.put(Resource.PODS, failedPod);
 * harness.advance(Duration.ofSeconds(1));
 * assertThat(harness.takeWrites()).containsExactly("PATCH startuphooks/nccl/status");
 * </pre>
 */
public final class ControllerHarness {
  public final ManualScheduler clock = new ManualScheduler();
  public final InMemoryApiServer server = new InMemoryApiServer(clock);
  public final Cluster cluster = new Cluster(server);

  /** Those of the process that was started last. */
  public MeterRegistry metrics = new SimpleMeterRegistry();

  /**
   * Starts a process whose controller leads once it is synced. An earlier process is dead from then
   * on, as after a change of leader.
   */
  public <C extends Controller> C start(BiFunction<ControllerContext, PolicyStore, C> create) {
    return startAll((context, policies) -> List.of(create.apply(context, policies))).get(0);
  }

  public <C extends Controller> List<C> startAll(
      BiFunction<ControllerContext, PolicyStore, List<C>> create) {
    server.dropWatches();
    clock.dropTasks();
    metrics = new SimpleMeterRegistry();
    var policies =
        PolicyStore.forControllers(
            server, Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED), clock);
    List<C> controllers =
        create.apply(ControllerContext.of(cluster, server, "test", metrics, clock), policies);
    policies.start();
    settle();
    new ControllerStarter(List.copyOf(controllers), clock).startEachWhenSynced();
    settle();
    return controllers;
  }

  /** Runs what is due, and lets no time pass. */
  public void settle() {
    advance(Duration.ZERO);
  }

  public void advance(Duration time) {
    clock.advance(time);
  }

  /**
   * Creates or replaces an object, as someone else would. Controllers act at the next {@link
   * #settle}.
   */
  public ObjectNode put(Resource resource, ObjectNode object) {
    return server.store(resource.plural(), object.deepCopy().setAll(resource.newObject()));
  }

  public ObjectNode put(Resource resource, String yaml) {
    return put(resource, Yaml.object(yaml));
  }

  /**
   * Applies a merge patch, written as YAML. {@code name} may begin with a namespace and a slash.
   */
  public ObjectNode edit(Resource resource, String name, String patch) {
    return put(resource, (ObjectNode) MergePatch.apply(get(resource, name), Yaml.object(patch)));
  }

  public void delete(Resource resource, String name) {
    ObjectNode object = get(resource, name);
    server.remove(resource.plural(), Meta.namespace(object), Meta.name(object));
  }

  /** {@code name} may begin with a namespace and a slash. */
  public ObjectNode get(Resource resource, String name) {
    int slash = name.indexOf('/');
    return server
        .find(resource.plural(), name.substring(0, Math.max(slash, 0)), name.substring(slash + 1))
        .orElseThrow(() -> new AssertionError("There is no " + resource.kind() + " " + name));
  }

  public List<ObjectNode> all(Resource resource) {
    return server.list(resource, "", "", "");
  }

  /** The writes since the last call, without Events, such as {@code PATCH nodes/gpu-1}. */
  public List<String> takeWrites() {
    return takeRequests().stream()
        .filter(request -> !request.matches("GET .*|POST .*/events"))
        .toList();
  }

  /** The same with the reads and the Events. */
  public List<String> takeRequests() {
    List<String> sent = server.requests.stream().map(Object::toString).toList();
    server.requests.clear();
    return sent;
  }

  /**
   * The Events that controllers have recorded, in order, such as {@code Node/gpu-1 Tainted: ...}.
   */
  public List<String> events() {
    return all(Resource.EVENTS).stream()
        .filter(event -> event.has("regarding"))
        .sorted(
            Comparator.comparing(
                event -> Integer.valueOf(Json.text(event, "metadata", "resourceVersion"))))
        .map(
            event ->
                "%s/%s %s: %s"
                    .formatted(
                        Json.text(event, "regarding", "kind"),
                        Json.text(event, "regarding", "name"),
                        Json.text(event, "reason"),
                        Json.text(event, "note")))
        .toList();
  }
}
