package dev.podwright.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podwright.base.json.Json;
import dev.podwright.k8s.client.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import tools.jackson.databind.node.ObjectNode;

/**
 * Stands in for the API server: it keeps each request, and answers with a status that the test
 * chooses.
 */
public final class RecordingApiServer {
  /** {@code body} is an empty object for a request that has none. */
  public record Request(String method, String path, ObjectNode body) {}

  public final List<Request> requests = new ArrayList<>();
  private ToIntFunction<Request> status = request -> 200;

  public void answer(ToIntFunction<Request> statusOf) {
    status = statusOf;
  }

  public Cluster cluster() {
    return new Cluster(
        (method, path, type, body) -> {
          var request = new Request(method, path, Json.objectOrEmpty(body));
          requests.add(request);
          return completedFuture(
              new Cluster.Reply(status.applyAsInt(request), List.of(), "{}".getBytes(UTF_8)));
        });
  }

  /** Each request as its method and path. */
  public List<String> calls() {
    return requests.stream().map(request -> request.method() + " " + request.path()).toList();
  }
}
