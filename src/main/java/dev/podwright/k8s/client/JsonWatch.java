package dev.podwright.k8s.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The objects of one resource, grouped by a key. They must not be edited.
 *
 * <p>fabric8's informer is not used, since its memory has no bound: it holds a whole page of a list
 * several times over, and queues events without limit. This trims each object before it reads the
 * next.
 */
public final class JsonWatch {

  private static final Logger LOG = LoggerFactory.getLogger(JsonWatch.class);

  /** From one attempt to the next, at least. A replica hears of no new policy meanwhile. */
  private static final int REOPEN_MILLIS = 100;

  private static final int MAX_DOUBLINGS = 5;

  /**
   * The API server sends a bookmark just before a watch's time is up. That must come before a quiet
   * watch is given up for dead, or its resourceVersion would grow too old and cause a full list.
   */
  private static final Duration LIFETIME = Duration.ofSeconds(Cluster.LONGEST_SILENCE_SECONDS - 5);

  /** The status for a resourceVersion that is too old to go on from. */
  private static final int GONE = 410;

  private final Cluster cluster;
  private final Resource resource;
  private final ObjectIndex index;
  private boolean needsCrd = true;
  private String selector = "";
  private String fieldSelector = "";
  private String onlyNamespace = "";
  private UnaryOperator<ObjectNode> trim = UnaryOperator.identity();
  private Predicate<JsonNode> wanted = object -> true;
  private Consumer<String> listener = key -> {};
  private final CompletableFuture<Void> synced = new CompletableFuture<>();
  private final AtomicInteger reloadsAsked = new AtomicInteger();
  private volatile int reloadsDone;
  private volatile WatchSocket socket = new WatchSocket();

  /** Empty when the next step is a list. */
  private String resourceVersion = "";

  public JsonWatch(Cluster cluster, Resource resource, Function<JsonNode, String> keyOf) {
    this.cluster = cluster;
    this.resource = resource;
    this.index = new ObjectIndex(keyOf);
  }

  /** Only objects that match a label selector. */
  public JsonWatch selecting(String labels) {
    selector = labels;
    return this;
  }

  /** Only objects that match a field selector. */
  public JsonWatch where(String fields) {
    fieldSelector = fields;
    return this;
  }

  /** Only objects that pass a test, which the API server cannot make. */
  public JsonWatch only(Predicate<JsonNode> test) {
    wanted = test;
    return this;
  }

  /** Only one namespace, in place of all. */
  public JsonWatch in(String namespace) {
    onlyNamespace = namespace;
    return this;
  }

  /** While the resource's CRD is not installed, there are no objects, and that is no failure. */
  public JsonWatch emptyWithoutCrd() {
    needsCrd = false;
    return this;
  }

  /** For {@link #keeping}: drops the status, and the resourceVersion that changes with it. */
  public static ObjectNode specOnly(ObjectNode object) {
    Edits.objectAt(object, "metadata").remove("resourceVersion");
    return object.without("status");
  }

  /** Keeps only a part of each object, with its metadata. A change to the rest is not reported. */
  public JsonWatch keeping(UnaryOperator<ObjectNode> part) {
    trim = part;
    return this;
  }

  /**
   * {@code changed} receives the key of each object that is added, changed or deleted. It must not
   * block.
   */
  public JsonWatch start(Consumer<String> changed) {
    listener = changed;
    var thread = new Thread(this::run, "watch-" + resource.plural());
    thread.setDaemon(true);
    thread.start();
    return this;
  }

  /**
   * Lists again, since the test given to {@link #only} has changed. Until that is done, it is not
   * synced.
   */
  public void reload() {
    reloadsAsked.incrementAndGet();
    socket.end();
  }

  /** It never gives up while the connection is open, and keeps what it last saw meanwhile. */
  private void run() {
    try {
      for (int failures = 0; !cluster.isClosed(); ) {
        long start = System.nanoTime();
        try {
          listAndFollow();
          failures = 0;
        } catch (RuntimeException e) {
          failures++;
          if (!needsCrd) {
            resourceVersion = ""; // Its CRD may be gone, which only a list tells.
          }
          if (!cluster.isClosed()) {
            LOG.warn("Cannot watch {}, and will try again: {}", resource.plural(), Text.reason(e));
          }
        }
        long spent = failures == 0 ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start) : 0;
        TimeUnit.MILLISECONDS.sleep(
            ((long) REOPEN_MILLIS << Math.min(failures, MAX_DOUBLINGS)) - spent);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void listAndFollow() throws InterruptedException {
    socket = new WatchSocket();
    int asked = reloadsAsked.get();
    if (resourceVersion.isEmpty() || asked != reloadsDone) {
      list();
      reloadsDone = asked;
      synced.complete(null);
    }
    if (resourceVersion.isEmpty() && !needsCrd) {
      TimeUnit.SECONDS.sleep(LIFETIME.toSeconds());
      return;
    }
    socket.read(
        cluster,
        path(
            "watch=true",
            "allowWatchBookmarks=true",
            "timeoutSeconds=" + LIFETIME.toSeconds(),
            parameter("resourceVersion", resourceVersion)),
        LIFETIME.plusSeconds(30),
        message -> apply(StoredObjects.read(message)));
  }

  private void list() {
    Set<String> gone = index.names();
    var pages = new Pages(cluster, path());
    boolean served =
        pages.forEach(
            object -> {
              gone.remove(nameOf(object));
              store(object);
            });
    if (!served && needsCrd) {
      throw new ApiException(0, "its CRD is not installed. Apply charts/podwright/crds");
    }
    gone.forEach(name -> index.update(name, null).forEach(listener));
    resourceVersion = served ? pages.resourceVersion() : "";
  }

  /** Returns whether the watch goes on. */
  private boolean apply(JsonNode event) {
    String type = Json.text(event, "type");
    if (type.equals("ERROR") || !(event.get("object") instanceof ObjectNode object)) {
      resourceVersion = "";
      int code = event.at("/object/code").intValue(0);
      if (code == GONE) {
        return false;
      }
      throw new ApiException(code, Json.text(event, "object", "message"));
    }
    String version = Json.text(object, "metadata", "resourceVersion");
    if (type.equals("DELETED")) {
      index.update(nameOf(object), null).forEach(listener);
    } else if (!type.equals("BOOKMARK")) {
      store(object);
    }
    resourceVersion = version;
    return true;
  }

  /** An object that cannot be handled is skipped, so that the others are still watched. */
  private void store(ObjectNode object) {
    String name = nameOf(object);
    try {
      object.setAll(resource.newObject());
      index.update(name, wanted.test(object) ? trim.apply(object) : null).forEach(listener);
    } catch (RuntimeException e) {
      LOG.error("Skipping {} {}, which cannot be read", resource.kind(), Text.printable(name), e);
    }
  }

  private String path(String... parameters) {
    String query =
        Stream.concat(
                Stream.of(
                    parameter("labelSelector", selector),
                    parameter("fieldSelector", fieldSelector)),
                Stream.of(parameters))
            .filter(parameter -> !parameter.isEmpty())
            .collect(joining("&"));
    return Cluster.path(resource, onlyNamespace) + (query.isEmpty() ? "" : "?" + query);
  }

  private static String parameter(String name, String value) {
    return value.isEmpty() ? "" : name + "=" + URLEncoder.encode(value, UTF_8);
  }

  /** Call it after {@link #start}. */
  public void whenSynced(Runnable task) {
    var unused = synced.thenRun(task);
  }

  public boolean isSynced() {
    return synced.isDone() && reloadsDone == reloadsAsked.get();
  }

  public Optional<JsonNode> get(String namespace, String name) {
    return index.get(namespace + "/" + name);
  }

  /** In order of name. */
  public List<JsonNode> withKey(String key) {
    return index.withKey(key);
  }

  public List<JsonNode> all() {
    return index.all();
  }

  private static String nameOf(JsonNode object) {
    return Meta.namespace(object) + "/" + Meta.name(object);
  }
}
