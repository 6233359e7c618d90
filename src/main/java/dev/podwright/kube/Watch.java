package dev.podwright.kube;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FilterWatchListDeletable;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The objects of one resource, grouped by a key. They must not be edited. */
public final class Watch {

  private static final Logger LOG = LoggerFactory.getLogger(Watch.class);

  private final Cluster cluster;
  private final Resource resource;
  private final ObjectIndex index;
  private String selector = "";
  private String fieldSelector = "";
  private String onlyNamespace = "";
  private UnaryOperator<ObjectNode> trim = UnaryOperator.identity();
  private CompletableFuture<Void> synced = new CompletableFuture<>();

  public Watch(Cluster cluster, Resource resource, Function<JsonNode, String> keyOf) {
    this.cluster = cluster;
    this.resource = resource;
    this.index = new ObjectIndex(keyOf);
  }

  /** Only objects that match a label selector. */
  public Watch selecting(String labels) {
    selector = labels;
    return this;
  }

  /** Only objects that match a field selector. */
  public Watch where(String fields) {
    fieldSelector = fields;
    return this;
  }

  /** Only one namespace, in place of all. */
  public Watch in(String namespace) {
    onlyNamespace = namespace;
    return this;
  }

  /** For {@link #keeping}: drops the status, and the resourceVersion that changes with it. */
  public static ObjectNode specOnly(ObjectNode object) {
    Edits.objectAt(object, "metadata").remove("resourceVersion");
    return object.without("status");
  }

  /** Keeps only a part of each object, with its metadata. A change to the rest is not reported. */
  public Watch keeping(UnaryOperator<ObjectNode> part) {
    trim = part;
    return this;
  }

  /**
   * {@code changed} receives the key of each object that is added, changed or deleted. It must not
   * block.
   */
  public Watch start(Consumer<String> changed) {
    var context =
        new ResourceDefinitionContext.Builder()
            .withGroup(resource.group())
            .withVersion(resource.version())
            .withKind(resource.kind())
            .withPlural(resource.plural())
            .withNamespaced(!onlyNamespace.isEmpty())
            .build();
    var everywhere = cluster.client().genericKubernetesResources(context);
    FilterWatchListDeletable<GenericKubernetesResource, GenericKubernetesResourceList, ?> objects =
        onlyNamespace.isEmpty() ? everywhere : everywhere.inNamespace(onlyNamespace);
    if (!selector.isEmpty()) {
      objects = objects.withLabelSelector(selector);
    }
    for (String term : fieldSelector.isEmpty() ? new String[0] : fieldSelector.split(",", -1)) {
      String[] sides = term.split("!?=", 2);
      objects =
          term.contains("!=")
              ? objects.withoutField(sides[0], sides[1])
              : objects.withField(sides[0], sides[1]);
    }
    var informer = objects.withLimit((long) Cluster.PAGE).runnableInformer(0);
    // Event handlers run later, on another thread. Filling the index from the store makes it
    // complete by the time the informer has synced.
    informer.itemStore(
        new BasicItemStore<>(Watch::nameOf) {
          @Override
          public @Nullable GenericKubernetesResource put(
              String name, GenericKubernetesResource object) {
            index.update(name, trim.apply(toJson(cluster, object))).forEach(changed);
            var stub = new GenericKubernetesResource();
            stub.setMetadata(
                new ObjectMetaBuilder()
                    .withNamespace(object.getMetadata().getNamespace())
                    .withName(object.getMetadata().getName())
                    .withResourceVersion(object.getMetadata().getResourceVersion())
                    .build());
            return super.put(name, stub);
          }

          @Override
          public @Nullable GenericKubernetesResource remove(String name) {
            index.update(name, null).forEach(changed);
            return super.remove(name);
          }
        });
    synced =
        informer
            .exceptionHandler((started, error) -> tryAgain(error))
            .start()
            .toCompletableFuture();
    return this;
  }

  static ObjectNode toJson(Cluster cluster, GenericKubernetesResource object) {
    var json =
        (ObjectNode)
            Json.MAPPER.readTree(cluster.client().getKubernetesSerialization().asJson(object));
    Edits.objectAt(json, "metadata").remove("managedFields");
    return json;
  }

  /** It never gives up, and keeps what it last saw meanwhile. */
  private boolean tryAgain(Throwable error) {
    boolean absent =
        Stream.iterate(error, Objects::nonNull, Throwable::getCause)
            .anyMatch(
                cause ->
                    cause instanceof KubernetesClientException refusal && refusal.getCode() == 404);
    LOG.warn(
        "Cannot watch {}, and will try again: {}",
        resource.plural(),
        absent ? "its CRD is not installed. Apply charts/podwright/crds" : Text.reason(error));
    return true;
  }

  /** Call it after {@link #start}. */
  void whenSynced(Runnable listener) {
    var unused = synced.thenRun(listener);
  }

  public boolean isSynced() {
    return synced.isDone();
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

  private static String nameOf(GenericKubernetesResource object) {
    return requireNonNullElse(object.getMetadata().getNamespace(), "")
        + "/"
        + object.getMetadata().getName();
  }
}
