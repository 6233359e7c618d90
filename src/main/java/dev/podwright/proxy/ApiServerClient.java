package dev.podwright.proxy;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Text;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.auth.ClientTls;
import dev.podwright.k8s.auth.CredentialSource;
import dev.podwright.k8s.auth.Credentials;
import dev.podwright.k8s.auth.Endpoint;
import dev.podwright.k8s.client.Cluster;
import dev.podwright.server.BodyReader;
import dev.podwright.server.Channels;
import dev.podwright.server.Connections;
import dev.podwright.server.StatusException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;

/**
 * Requests to the API server. Each open one has a connection of its own, so none waits for another.
 */
final class ApiServerClient {
  /** Of an answer that is read whole. An object of 1.5 MiB in etcd is larger as JSON. */
  static final int MAX_ANSWER_BYTES = 4 << 20;

  private static final int CONNECT_MILLIS = 30_000;

  /**
   * Above the API server's own limit of a minute. It does not apply to what is streamed through.
   */
  private static final int CALL_SECONDS = 70;

  /** A request that is not yet sent, and the credentials that it carries. */
  record Opened(HttpClientRequest request, Credentials credentials) {}

  private final Context context;
  private final CredentialSource source;
  private final HttpClient client;
  private final RequestOptions address;
  private final String prefix;

  /** Requests share connections while they have the same options. */
  private final LoadingCache<ClientTls, ClientSSLOptions> tlsOptions =
      Caffeine.newBuilder().maximumSize(2).build(ClientTls::toOptions);

  /** Everything runs on {@code context}, which is the server's. */
  ApiServerClient(Context context, CredentialSource source, boolean shared) {
    this.context = context;
    this.source = source;
    Endpoint endpoint = source.endpoint();
    this.prefix = endpoint.server().getRawPath();
    this.address =
        new RequestOptions()
            .setSsl(endpoint.usesTls())
            .setHost(endpoint.certifiedName())
            .setPort(endpoint.port())
            .setServer(SocketAddress.inetSocketAddress(endpoint.port(), endpoint.host()))
            .setConnectTimeout(CONNECT_MILLIS);
    endpoint.proxyOptions().ifPresent(address::setProxyOptions);
    this.client =
        context
            .owner()
            .httpClientBuilder()
            .with(
                new HttpClientOptions()
                    .setTcpKeepAlive(true)
                    .setReceiveBufferSize(shared ? ProxyServer.SHARED_SOCKET_BUFFER_BYTES : -1)
                    .setMaxHeaderSize(ProxyServer.MAX_HEAD_BYTES)
                    .setMaxChunkSize(ProxyServer.CHUNK_BYTES))
            .with(new PoolOptions().setHttp1MaxSize(2 * ProxyServer.MAX_REQUESTS))
            .withConnectHandler(
                connection -> {
                  UpgradeByPost.install(connection.exceptionHandler(Connections::logFailure));
                  Channels.readInChunks(connection, ProxyServer.CHUNK_BYTES);
                })
            .build();
  }

  Future<Opened> open(Caller caller, HttpMethod method, String uri, MultiMap headers) {
    return source
        .fresh()
        .compose(
            credentials -> {
              MultiMap outgoing = HttpHeaders.headers().addAll(headers);
              caller.impersonation().forEach(header -> outgoing.remove(header.getKey()));
              (caller.impersonation().isEmpty()
                      ? credentials.impersonation().headers()
                      : caller.impersonation())
                  .forEach(header -> outgoing.add(header.getKey(), header.getValue()));
              String authorization =
                  caller.authorization().isEmpty()
                      ? credentials.authorization()
                      : caller.authorization();
              if (!authorization.isEmpty()) {
                outgoing.set(HttpHeaders.AUTHORIZATION, authorization);
              }
              return client
                  .request(
                      new RequestOptions(address)
                          .setSslOptions(tlsOptions.get(credentials.tls()))
                          .setMethod(method)
                          .setURI(prefix + uri)
                          .setHeaders(outgoing))
                  .map(
                      request ->
                          new Opened(
                              request.exceptionHandler(Connections::logFailure), credentials));
            });
  }

  /**
   * Whether the response is a 401 that renewed credentials may fix. If so, they are marked for
   * renewal.
   */
  boolean shouldRetry(Opened opened, HttpClientResponse response) {
    return response.statusCode() == 401 && source.reject(opened.credentials());
  }

  /** A whole request and its whole answer. It may be called from any thread. */
  CompletableFuture<BufferedResponse> call(
      Caller caller, HttpMethod method, String uri, MultiMap headers, Buffer body) {
    Promise<BufferedResponse> reply = Promise.promise();
    context.runOnContext(
        run ->
            attempt(caller, method, uri, headers, body, true)
                .recover(error -> Future.failedFuture(unreachable(error)))
                .onComplete(reply));
    return reply.future().toCompletionStage().toCompletableFuture();
  }

  private Future<BufferedResponse> attempt(
      Caller caller, HttpMethod method, String uri, MultiMap headers, Buffer body, boolean first) {
    return open(caller, method, uri, headers)
        .compose(
            opened -> {
              HttpClientRequest request = opened.request();
              return request
                  .send(body)
                  .compose(
                      response ->
                          shouldRetry(opened, response) && first
                              ? read(response)
                                  .compose(
                                      refusal -> attempt(caller, method, uri, headers, body, false))
                              : read(response))
                  .timeout(CALL_SECONDS, TimeUnit.SECONDS)
                  .onFailure(error -> request.reset());
            });
  }

  private static Future<BufferedResponse> read(HttpClientResponse response) {
    MultiMap headers = ProxyHeaders.endToEnd(response.headers());
    return BodyReader.collect(response, ApiServerClient::checkLength)
        .map(body -> new BufferedResponse(response.statusCode(), headers, body));
  }

  private static void checkLength(int bytes) {
    if (bytes > MAX_ANSWER_BYTES) {
      throw new StatusException(
          502,
          "The API server's answer is larger than "
              + (MAX_ANSWER_BYTES >> 20)
              + " MiB, which is the limit of Podwright's proxy.");
    }
  }

  /** Sends a SelfSubjectReview. */
  CompletableFuture<BufferedResponse> whoIs(Caller caller) {
    var review =
        new Resource("authentication.k8s.io/v1", "SelfSubjectReview", "selfsubjectreviews");
    return post(caller, Cluster.path(review, ""), review.newObject());
  }

  CompletableFuture<BufferedResponse> post(Caller caller, String path, JsonNode object) {
    MultiMap headers = HttpHeaders.headers().set(HttpHeaders.CONTENT_TYPE, ContentType.JSON.type);
    return call(caller, HttpMethod.POST, "/" + path, headers, Buffer.buffer(object.toString()));
  }

  /** Requests with the rights of this caller and no others. */
  Cluster.Transport as(Caller caller) {
    return (method, path, type, body) -> {
      MultiMap headers =
          HttpHeaders.headers()
              .set(HttpHeaders.ACCEPT, ContentType.JSON.type)
              .set(HttpHeaders.USER_AGENT, "podwright-proxy");
      return call(
              caller,
              HttpMethod.valueOf(method),
              "/" + path,
              type.isEmpty() ? headers : headers.set(HttpHeaders.CONTENT_TYPE, type),
              Buffer.buffer(body))
          .thenApply(
              reply -> new Cluster.Reply(reply.status(), List.of(), reply.body().getBytes()));
    };
  }

  StatusException unreachable(Throwable error) {
    return error instanceof StatusException refusal
        ? refusal
        : error instanceof BadInputException
            ? new StatusException(401, "Podwright's proxy cannot sign in. " + error.getMessage())
            : new StatusException(
                502,
                "Podwright's proxy got no answer from the API server at %s: %s. Check that it can be reached from where the proxy runs."
                    .formatted(source.endpoint(), Text.reason(error)));
  }
}
