package dev.podwright.proxy;

import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.server.BodyReader;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A client's write of a workload, and the requests that are made for it. Its methods block. */
record WorkloadWrite(
    ApiServerClient apiServer,
    ClientExchange exchange,
    Caller caller,
    WorkloadAddress target,
    ContentType format,
    Buffer body,
    WriteMemory memory) {
  HttpMethod method() {
    return exchange.method();
  }

  /** The object in an answer. An unsuccessful answer is thrown, to reach the client as it is. */
  ObjectNode objectIn(BufferedResponse reply) {
    if (reply.succeeded()) {
      BodySize.ofJson(reply.body().getBytes())
          .ifPresent(size -> memory.reserve("The object in the cluster", size));
    }
    return reply.object();
  }

  /** What the cluster would make of this pod, in the workload's namespace. */
  BufferedResponse dryRunPod(ObjectNode pod) {
    return apiServer
        .post(caller, Cluster.path(Resource.PODS, target.namespace()) + "?dryRun=All", pod)
        .exceptionally(ErrorResponses::of)
        .join();
  }

  /** The object as it is now. */
  BufferedResponse stored() {
    return call(HttpMethod.GET, target.objectUri(), forJson(headers()), Buffer.buffer());
  }

  /** What the API server would make of this body, as JSON. */
  BufferedResponse dryRun(ContentType as, Buffer content) {
    MultiMap headers = forJson(headers()).set(HttpHeaders.CONTENT_TYPE, as.type);
    return call(method(), target.asDryRun().uri(), headers, content);
  }

  /**
   * With the client's own headers and query, which name its field manager and the answer's format.
   */
  BufferedResponse send(ContentType as, JsonNode content) {
    if (exchange.gone().isComplete()) {
      throw BodyReader.disconnected();
    }
    MultiMap headers = headers().set(HttpHeaders.CONTENT_TYPE, as.type);
    return call(method(), target.uri(), headers, Buffer.buffer(content.toString()));
  }

  private BufferedResponse call(HttpMethod method, String uri, MultiMap headers, Buffer content) {
    return apiServer.call(caller, method, uri, headers, content).join();
  }

  private MultiMap headers() {
    return ProxyHeaders.endToEnd(exchange.request.headers())
        .remove(HttpHeaders.CONTENT_LENGTH)
        .remove(HttpHeaders.ACCEPT_ENCODING);
  }

  private static MultiMap forJson(MultiMap headers) {
    return headers.set(HttpHeaders.ACCEPT, ContentType.JSON.type);
  }
}
