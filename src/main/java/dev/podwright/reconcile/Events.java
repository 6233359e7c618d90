package dev.podwright.reconcile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.podwright.audit.EventJson;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.ApiException;
import dev.podwright.kube.Cluster;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The controller's Events. The same news about the same object is told once, by any leader. */
public final class Events {
  private static final Logger LOG = LoggerFactory.getLogger(Events.class);

  /** Spelled as the API spells them. */
  public enum Type {
    Normal,
    Warning
  }

  private final Cluster cluster;
  private final String instance;
  private final Cache<String, Boolean> told =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofMinutes(30)).build();

  public Events(Cluster cluster, String instance) {
    this.cluster = cluster;
    this.instance = instance;
  }

  /** The name of the object that an Event of {@link Resource#CORE_EVENTS} is about. */
  public static String subject(JsonNode event) {
    return Json.text(event, "involvedObject", "name");
  }

  /** Does not wait, and does not fail: an Event is never worth holding up the work for. */
  public void tell(Resource resource, JsonNode object, Type type, String reason, String note) {
    String id =
        UUID.nameUUIDFromBytes((Meta.uid(object) + reason + note).getBytes(UTF_8)).toString();
    if (told.asMap().putIfAbsent(id, true) != null) {
      return;
    }
    String namespace = Meta.namespace(object).isEmpty() ? "default" : Meta.namespace(object);
    ObjectNode event =
        EventJson.of("podwright." + id, namespace, "controller", instance, Instant.now())
            .put("type", type.name())
            .put("reason", reason)
            .put("action", "Reconcile")
            .put("note", EventJson.note(note));
    event
        .putObject("regarding")
        .put("apiVersion", resource.apiVersion())
        .put("kind", resource.kind())
        .put("namespace", Meta.namespace(object))
        .put("name", Meta.name(object))
        .put("uid", Meta.uid(object));
    var unused =
        cluster
            .create(Cluster.path(Resource.EVENTS, namespace), event)
            .whenComplete(
                (created, error) -> {
                  if (error != null && ApiException.statusOf(error) != 409) {
                    told.invalidate(id);
                    LOG.warn(
                        "Cannot create an Event in namespace {}: {}",
                        namespace,
                        Text.reason(error));
                  }
                });
  }
}
