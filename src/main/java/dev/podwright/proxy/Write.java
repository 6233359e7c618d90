package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.Resource;
import dev.podwright.kube.Cluster;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A client's write of a workload, and the requests that are made for it. Its methods block. */
final class Write {
  final Caller caller;
  final Target target;
  final Format format;
  final HttpMethod method;
  final Buffer body;
  final Cluster cluster;
  private final Upstream upstream;
  private final Exchange exchange;

  Write(
      Upstream upstream,
      Exchange exchange,
      Caller caller,
      Target target,
      Format format,
      Buffer body) {
    this.upstream = upstream;
    this.exchange = exchange;
    this.caller = caller;
    this.target = target;
    this.format = format;
    this.body = body;
    this.method = exchange.method();
    this.cluster = upstream.as(caller);
  }

  /** The object as it is now. */
  Reply stored() {
    return upstream
        .call(caller, HttpMethod.GET, target.objectUri(), forJson(headers()), Buffer.buffer())
        .join();
  }

  /** What the API server would make of this body, as JSON. */
  Reply rehearse(Format as, Buffer content) {
    return upstream
        .call(
            caller,
            method,
            target.asDryRun().uri(),
            forJson(headers()).set(HttpHeaders.CONTENT_TYPE, as.type),
            content)
        .join();
  }

  /**
   * With the client's own headers and query, which name its field manager and the answer's format.
   */
  Reply send(Format as, JsonNode content) {
    if (exchange.gone().isComplete()) {
      throw new Refusal(400, "The client has gone.");
    }
    return upstream
        .call(
            caller,
            method,
            target.uri(),
            headers().set(HttpHeaders.CONTENT_TYPE, as.type),
            Buffer.buffer(content.toString()))
        .join();
  }

  private MultiMap headers() {
    return Headers.endToEnd(exchange.request.headers()).remove(HttpHeaders.CONTENT_LENGTH);
  }

  private static MultiMap forJson(MultiMap headers) {
    return headers.set(HttpHeaders.ACCEPT, Format.JSON.type).remove(HttpHeaders.ACCEPT_ENCODING);
  }

  /** The body, which must be JSON or YAML. */
  JsonNode parse() {
    try {
      SourceFile source =
          SourceFile.read("The request's body", new ByteArrayInputStream(body.getBytes()));
      List<Document> documents = source.documents();
      if (documents.size() != 1) {
        throw new Refusal(
            400,
            "The request's body holds " + documents.size() + " documents. Send one at a time.");
      }
      Document document = documents.get(0);
      // Once it is written out again, the API server cannot see this.
      if (target.parameter("fieldValidation").equals("Strict")
          && !document.repetitions().isEmpty()) {
        throw new Refusal(400, document.describe(document.repetitions().get(0)));
      }
      return document.root();
    } catch (BadInputException e) {
      throw new Refusal(400, String.valueOf(e.getMessage()));
    }
  }

  /** The API server takes a missing kind from the path, and so the review must. */
  ObjectNode asWorkload(JsonNode node) {
    if (!(node instanceof ObjectNode object)
        || !(Json.isUnset(node.path("metadata")) || node.path("metadata").isObject())) {
      throw new Refusal(
          400,
          "The request's body is not a Kubernetes object. Send a map with apiVersion, kind and metadata.");
    }
    Resource resource = target.resource();
    Map.of("apiVersion", resource.apiVersion(), "kind", resource.kind())
        .forEach(
            (field, expected) -> {
              if (Json.text(object, field).isEmpty()) {
                object.put(field, expected);
              } else if (!Json.text(object, field).equals(expected)) {
                throw new Refusal(
                    400,
                    field
                        + ": "
                        + Text.quote(Json.text(object, field))
                        + " does not go with the request's path. Write "
                        + Text.quote(expected)
                        + ".");
              }
            });
    return object;
  }
}
