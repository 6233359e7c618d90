package dev.podwright.k8s.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.podwright.k8s.Resource;
import java.net.URLEncoder;
import java.util.stream.Stream;

/**
 * The objects of one resource that a list or a watch asks for.
 *
 * @param namespace empty for all
 * @param needsCrd if not, a resource that is not served has no objects, and that is no failure
 */
public record Scope(
    Resource resource, String namespace, String labels, String fields, boolean needsCrd) {

  public static Scope all(Resource resource) {
    return new Scope(resource, "", "", "", true);
  }

  public Scope in(String onlyNamespace) {
    return new Scope(resource, onlyNamespace, labels, fields, needsCrd);
  }

  public Scope labelled(String labelSelector) {
    return new Scope(resource, namespace, labelSelector, fields, needsCrd);
  }

  public Scope where(String fieldSelector) {
    return new Scope(resource, namespace, labels, fieldSelector, needsCrd);
  }

  public Scope emptyWithoutCrd() {
    return new Scope(resource, namespace, labels, fields, false);
  }

  /** With the selectors, and these other parameters, as its query. */
  public String path(String... parameters) {
    String query =
        Stream.concat(
                Stream.of(parameter("labelSelector", labels), parameter("fieldSelector", fields)),
                Stream.of(parameters))
            .filter(parameter -> !parameter.isEmpty())
            .collect(joining("&"));
    return Cluster.path(resource, namespace) + (query.isEmpty() ? "" : "?" + query);
  }

  static String parameter(String name, String value) {
    return value.isEmpty() ? "" : name + "=" + URLEncoder.encode(value, UTF_8);
  }
}
