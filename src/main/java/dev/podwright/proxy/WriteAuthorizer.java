package dev.podwright.proxy;

import dev.podwright.base.text.Text;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.k8s.client.Permission;
import dev.podwright.server.StatusException;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * Asks the API server whether a shared proxy's caller may make a write, before it is reviewed.
 * Someone who may not must neither learn the policies nor have the proxy contact a registry.
 */
record WriteAuthorizer(ApiServerClient apiServer) {
  Future<Void> check(ClientExchange exchange, Caller caller, WorkloadAddress target) {

    String verb =
        Map.of("POST", "create", "PUT", "update").getOrDefault(exchange.method().name(), "patch");
    ObjectNode question =
        new Permission(
                verb,
                target.resource().group(),
                target.resource().plural(),
                target.subresource(),
                target.namespace(),
                target.name())
            .review(Permission.SELF_REVIEWS);
    return Future.fromCompletionStage(
            apiServer.call(
                caller,
                HttpMethod.POST,
                "/" + Cluster.path(Permission.SELF_REVIEWS, ""),
                HttpHeaders.headers().set(HttpHeaders.CONTENT_TYPE, ContentType.JSON.type),
                Buffer.buffer(question.toString())),
            Vertx.currentContext())
        .compose(
            reply ->
                Permission.isGranted(reply.object())
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                        new StatusException(
                            403,
                            "The cluster does not let you "
                                + verb
                                + " "
                                + target.plural()
                                + " in namespace "
                                + Text.quote(target.namespace())
                                + ". Check with `kubectl auth can-i`.")));
  }
}
