package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.server.StatusException;
import dev.podwright.workload.WorkloadKind;
import dev.podwright.workload.WorkloadKinds;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.codec.http.QueryStringEncoder;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The workload that a request writes to. Its address is written out afresh for the API server, so
 * that the two cannot read one spelling differently.
 *
 * @param resource in the version that the request names
 * @param name empty for a creation
 */
record WorkloadAddress(
    WorkloadKind kind,
    Resource resource,
    String namespace,
    String name,
    String subresource,
    Map<String, List<String>> query) {
  private static final Set<String> WRITES = Set.of("POST", "PUT", "PATCH");
  private static final Set<String> OTHERS = Set.of("GET", "HEAD", "OPTIONS", "DELETE");

  /** These cannot change a container or a template. Any other subresource is reviewed. */
  private static final Set<String> UNREVIEWED_SUBRESOURCES =
      Set.of("status", "scale", "eviction", "binding", "exec", "attach", "portforward", "proxy");

  private static final int MAX_PARAMETERS = 1000;

  /** Empty for a request that writes no workload. Refuses a request that is ambiguous. */
  static Optional<WorkloadAddress> of(String method, String uri, WorkloadKinds kinds) {
    if (!WRITES.contains(method) && !OTHERS.contains(method)) {
      throw new StatusException(
          405,
          "Podwright's proxy does not pass the method "
              + Text.quote(method)
              + ". Use GET, HEAD, OPTIONS, POST, PUT, PATCH or DELETE.");
    }
    if (!uri.startsWith("/") || uri.chars().anyMatch(c -> c <= ' ' || c == '#' || c >= 0x7f)) {
      throw ambiguous(uri);
    }
    if (!WRITES.contains(method)) {
      return Optional.empty();
    }
    List<String> path = segments(uri);
    boolean core = path.get(0).equals("api");
    int start = core ? 2 : 3;
    if (!(core || path.get(0).equals("apis")) || path.size() <= start) {
      throw ambiguous(uri);
    }
    boolean namespaced = path.get(start).equalsIgnoreCase("namespaces") && path.size() > start + 2;
    int at = namespaced ? start + 2 : start;
    String subresource = path.size() > at + 2 ? path.get(at + 2) : "";
    // What follows "proxy" is the path of a pod's or a service's own server.
    List<String> addressed = subresource.equals("proxy") ? path.subList(0, at + 3) : path;
    if (addressed.stream().anyMatch(segment -> !segment.matches("[^/\\\\%;\\p{Cntrl}]+"))) {
      throw ambiguous(uri);
    }
    String group = core ? "" : path.get(1);
    Optional<WorkloadKind> kind =
        kinds.all().stream()
            .filter(row -> row.resource().plural().equalsIgnoreCase(path.get(at)))
            .filter(
                row -> row.group().equalsIgnoreCase(group.equals("extensions") ? "apps" : group))
            .findFirst();
    if (kind.isEmpty()
        || (UNREVIEWED_SUBRESOURCES.contains(subresource) && addressed.size() == at + 3)) {
      return Optional.empty();
    }
    String name = path.size() > at + 1 ? path.get(at + 1) : "";
    if (namespaced != kind.get().isNamespaced()
        || path.size() > at + 3
        || name.isEmpty() != method.equals("POST")) {
      throw ambiguous(uri);
    }
    return Optional.of(
        new WorkloadAddress(
            kind.get(),
            new Resource(
                String.join("/", path.subList(1, start)),
                kind.get().kind(),
                kind.get().resource().plural()),
            namespaced ? path.get(start + 1) : "",
            name,
            subresource,
            parameters(uri)));
  }

  private static List<String> segments(String uri) {
    try {
      List<String> segments =
          Stream.of(uri.split("\\?", 2)[0].substring(1).replaceFirst("/$", "").split("/", -1))
              .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
              .toList();
      if (Stream.of(String.join("/", segments).split("[/\\\\]", -1))
          .anyMatch(Set.of(".", "..")::contains)) {
        throw ambiguous(uri);
      }
      return segments;
    } catch (IllegalArgumentException e) {
      throw ambiguous(uri);
    }
  }

  private static Map<String, List<String>> parameters(String uri) {
    try {
      Map<String, List<String>> parameters =
          new QueryStringDecoder(uri, UTF_8, true, MAX_PARAMETERS, true).parameters();
      // A dryRun that came after the limit would be lost.
      if (uri.chars().filter(c -> c == '&').count() >= MAX_PARAMETERS) {
        throw ambiguous(uri);
      }
      return parameters;
    } catch (IllegalArgumentException e) {
      throw ambiguous(uri);
    }
  }

  private static StatusException ambiguous(String uri) {
    return new StatusException(
        400,
        "Podwright's proxy cannot tell which resource the path "
            + Text.quote(uri.split("\\?", 2)[0])
            + " and its query refer to. Use the standard form, such as /apis/batch/v1/namespaces/NAMESPACE/jobs to create and .../jobs/NAME to change.");
  }

  String parameter(String key) {
    return query.getOrDefault(key, List.of("")).get(0);
  }

  boolean isDryRun() {
    return query.containsKey("dryRun");
  }

  WorkloadAddress asDryRun() {
    Map<String, List<String>> dry = new LinkedHashMap<>(query);
    dry.put("dryRun", List.of("All"));
    return new WorkloadAddress(kind, resource, namespace, name, subresource, dry);
  }

  /** Where the stored object is read. */
  String objectUri() {
    return "/" + Cluster.path(resource, namespace, name);
  }

  String uri() {
    String[] rest =
        Stream.of(name, subresource).filter(part -> !part.isEmpty()).toArray(String[]::new);
    var uri = new QueryStringEncoder("/" + Cluster.path(resource, namespace, rest));
    query.forEach((key, values) -> values.forEach(value -> uri.addParam(key, value)));
    return uri.toString();
  }

  /** As the API server's messages name it, such as {@code jobs.batch}. */
  String plural() {
    return resource.plural() + (resource.group().isEmpty() ? "" : "." + resource.group());
  }
}
