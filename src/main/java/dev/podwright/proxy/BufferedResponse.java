package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.server.StatusException;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import tools.jackson.databind.node.ObjectNode;

/** A whole HTTP response. */
record BufferedResponse(int status, MultiMap headers, Buffer body) {
  /** Ends the handling of a write with the API server's own error response. */
  static final class FailedException extends RuntimeException {
    final BufferedResponse reply;

    FailedException(BufferedResponse reply) {
      super("HTTP " + reply.status(), null, false, false);
      this.reply = reply;
    }
  }

  boolean succeeded() {
    return status / 100 == 2;
  }

  void warn(String text) {
    headers.add("Warning", ProxyHeaders.warning(text));
  }

  /** Empty unless its body is a JSON object. */
  ObjectNode json() {
    return Json.objectOrEmpty(body.toString(UTF_8));
  }

  /** The object in it. An unsuccessful reply is thrown, to reach the client as it is. */
  ObjectNode object() {
    if (!succeeded()) {
      throw new FailedException(this);
    }
    ObjectNode object = json();
    if (object.isEmpty()) {
      throw new StatusException(
          502,
          "Podwright's proxy asked the API server for JSON, and got something else. Check the server's address in its kubeconfig.");
    }
    return object;
  }

  /** Whether it says that the object has changed since the version that the request named. */
  boolean isStale() {
    // The API server gives this conflict no cause of its own, so only its message tells it from
    // others. JSON, YAML and protobuf all hold that text as it is.
    return status == 409 && body.toString(UTF_8).contains("the object has been modified");
  }
}
