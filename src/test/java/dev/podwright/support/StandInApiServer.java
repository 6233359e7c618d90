package dev.podwright.support;

import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Lets a test's own handler play the API server. */
public final class StandInApiServer {
  private StandInApiServer() {}

  /** Listens on loopback, and returns a kubeconfig in {@code folder} that leads there. */
  public static Path start(Vertx vertx, Handler<HttpServerRequest> handler, Path folder)
      throws IOException {
    int port =
        vertx
            .createHttpServer()
            .requestHandler(handler)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    return Files.writeString(
        folder.resolve("config"),
        """
        current-context: c
        contexts: [{name: c, context: {cluster: c, user: u}}]
        clusters: [{name: c, cluster: {server: 'http://127.0.0.1:%d'}}]
        users: [{name: u, user: {}}]
        """
            .formatted(port));
  }
}
