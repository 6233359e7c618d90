package dev.podwright.proxy;

import dev.podwright.base.json.Json;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** An error that the proxy itself raises. The client gets it as a Kubernetes Status. */
final class StatusException extends RuntimeException {
  private static final Map<Integer, String> REASONS =
      Map.ofEntries(
          Map.entry(400, "BadRequest"),
          Map.entry(401, "Unauthorized"),
          Map.entry(403, "Forbidden"),
          Map.entry(405, "MethodNotAllowed"),
          Map.entry(408, "Timeout"),
          Map.entry(409, "Conflict"),
          Map.entry(413, "RequestEntityTooLarge"),
          Map.entry(415, "UnsupportedMediaType"),
          Map.entry(422, "Invalid"),
          Map.entry(429, "TooManyRequests"),
          Map.entry(503, "ServiceUnavailable"));

  private final int code;

  StatusException(int code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  BufferedResponse reply() {
    ObjectNode status = Json.object().put("apiVersion", "v1").put("kind", "Status");
    status.putObject("metadata");
    status
        .put("status", "Failure")
        .put("message", getMessage())
        .put("reason", REASONS.getOrDefault(code, "InternalError"))
        .put("code", code);
    MultiMap headers = HttpHeaders.headers().set(HttpHeaders.CONTENT_TYPE, ContentType.JSON.type);
    if (code == 429) {
      headers.set("Retry-After", "1");
    }
    return new BufferedResponse(code, headers, Buffer.buffer(status.toString()));
  }
}
