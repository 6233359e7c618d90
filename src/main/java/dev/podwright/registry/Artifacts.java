package dev.podwright.registry;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.podwright.base.json.Json;
import dev.podwright.image.ImageReference;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.OpenOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Moves bundles to and from registries and web servers. Each call blocks, and streams the bytes.
 */
public final class Artifacts {
  private static final String ARTIFACT_TYPE = "application/vnd.podwright.source-bundle.v1";
  private static final String MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";
  private static final String BYTES_TYPE = "application/octet-stream";
  private static final String EMPTY_CONFIG = "{}";
  private static final Duration TRANSFER_TIMEOUT = Duration.ofHours(1);

  private final Vertx vertx;
  private final Function<String, RegistryRoute> routes;
  private final Transport transport;

  public Artifacts(Vertx vertx, Function<String, RegistryRoute> routes) {
    this.vertx = vertx;
    this.routes = routes;
    this.transport = new Transport(vertx, TRANSFER_TIMEOUT);
  }

  /**
   * Writes what is at an address. No message quotes more of it than the host: it may hold a token.
   */
  public void download(URI url, OutputStream out) throws IOException {
    String host = url.getRawAuthority();
    await(
        host,
        () ->
            transport
                .download(routes.apply(host), url, "", out)
                .map(Authenticator::requireSuccess));
  }

  /**
   * Writes the artifact's layer that has this digest. The credentials are tried in turn, then none.
   */
  public void pull(
      ImageReference artifact, String digest, List<Credential> credentials, OutputStream out)
      throws IOException {
    RegistryRoute route = routes.apply(artifact.registry());
    var authenticator = new Authenticator(transport, "pull");
    IOException first = null;
    for (Credential credential :
        Stream.concat(credentials.stream(), Stream.of(Credential.ANONYMOUS)).toList()) {
      var repository = new Repository(artifact.registry(), artifact.repository(), credential);
      JsonNode manifest;
      try {
        manifest =
            await(
                artifact.registry(),
                () ->
                    authenticator
                        .get(
                            route,
                            repository,
                            "manifests/"
                                + (artifact.hasDigest()
                                    ? artifact.digest()
                                    : artifact.effectiveTag()),
                            Manifests.ACCEPT)
                        .map(response -> Manifests.json(response.body())));
      } catch (IOException e) {
        first = requireNonNullElse(first, e);
        continue;
      }
      if (manifest
          .path("layers")
          .valueStream()
          .noneMatch(layer -> Json.text(layer, "digest").equals(digest))) {
        throw new IOException(artifact + " has no layer with the digest " + digest);
      }
      URI blob = route.uri(repository, "blobs/" + digest);
      await(
          artifact.registry(),
          () ->
              authenticator
                  .send(
                      route,
                      repository,
                      blob,
                      authorization -> transport.download(route, blob, authorization, out))
                  .map(Authenticator::requireSuccess));
      return;
    }
    throw requireNonNull(first);
  }

  /**
   * What {@link #push} will name a bundle. The manifest has no date, so this depends on the bundle
   * alone.
   */
  public static ImageReference pinned(ImageReference target, String digest, long size) {
    return new ImageReference(
        target.spelling(),
        target.registry(),
        target.repository(),
        "",
        Manifests.verifiedDigest(manifest(digest, size), ""));
  }

  /** A target with no tag gets one from the digest, since registries collect what has none. */
  public void push(
      ImageReference target, Path archive, String digest, Optional<Credential> credential)
      throws IOException {
    var push =
        new Push(
            routes.apply(target.registry()),
            new Repository(
                target.registry(), target.repository(), credential.orElse(Credential.ANONYMOUS)),
            new Authenticator(transport, "pull,push"));
    long size = Files.size(archive);
    Buffer config = Buffer.buffer(EMPTY_CONFIG);
    URI manifest =
        push.route.uri(
            push.repository,
            "manifests/"
                + (target.tag().isEmpty()
                    ? "bundle-" + digest.substring(digest.indexOf(':') + 1)
                    : target.tag()));
    await(
        target.registry(),
        () ->
            push.blob(Manifests.verifiedDigest(config, ""), request -> request.send(config))
                .compose(
                    done ->
                        push.blob(
                            digest,
                            request ->
                                vertx
                                    .fileSystem()
                                    .open(
                                        archive.toString(),
                                        new OpenOptions().setWrite(false).setCreate(false))
                                    .compose(
                                        file ->
                                            request
                                                .putHeader("Content-Length", Long.toString(size))
                                                .send(file.setReadBufferSize(1 << 18))
                                                .onComplete(sent -> file.close()))))
                .compose(
                    done ->
                        push.send(
                            HttpMethod.PUT,
                            manifest,
                            MANIFEST_TYPE,
                            request -> request.send(manifest(digest, size))))
                .map(Authenticator::requireSuccess));
  }

  private final class Push {
    private final RegistryRoute route;
    private final Repository repository;
    private final Authenticator authenticator;

    Push(RegistryRoute route, Repository repository, Authenticator authenticator) {
      this.route = route;
      this.repository = repository;
      this.authenticator = authenticator;
    }

    Future<Transport.Response> blob(String digest, Transport.Body body) {
      return send(
              HttpMethod.HEAD,
              route.uri(repository, "blobs/" + digest),
              BYTES_TYPE,
              HttpClientRequest::send)
          .compose(
              known ->
                  known.status() == 200
                      ? Future.succeededFuture(known)
                      : send(
                              HttpMethod.POST,
                              route.uri(repository, "blobs/uploads/"),
                              BYTES_TYPE,
                              request -> request.send(Buffer.buffer()))
                          .map(Authenticator::requireSuccess)
                          .compose(
                              opened -> {
                                URI place =
                                    Transport.follow(opened.uri(), opened.header("Location"));
                                return send(
                                    HttpMethod.PUT,
                                    URI.create(
                                        place
                                            + (place.getRawQuery() == null ? "?" : "&")
                                            + "digest="
                                            + digest),
                                    BYTES_TYPE,
                                    body);
                              })
                          .map(Authenticator::requireSuccess));
    }

    /** An upload's place may be on another host, which gets no credentials. */
    Future<Transport.Response> send(HttpMethod method, URI uri, String type, Transport.Body body) {
      return Transport.sameOrigin(uri, route.uri(repository, ""))
          ? authenticator.send(
              route,
              repository,
              uri,
              authorization -> transport.send(route, method, uri, type, authorization, body))
          : transport.send(route, method, uri, type, "", body);
    }
  }

  private static Buffer manifest(String digest, long size) {
    ObjectNode manifest =
        Json.object()
            .put("schemaVersion", 2)
            .put("mediaType", MANIFEST_TYPE)
            .put("artifactType", ARTIFACT_TYPE);
    manifest
        .putObject("config")
        .put("mediaType", "application/vnd.oci.empty.v1+json")
        .put("digest", Manifests.verifiedDigest(Buffer.buffer(EMPTY_CONFIG), ""))
        .put("size", EMPTY_CONFIG.length());
    manifest
        .putArray("layers")
        .addObject()
        .put("mediaType", "application/zip")
        .put("digest", digest)
        .put("size", size)
        .putObject("annotations")
        .put("org.opencontainers.image.title", "source.zip");
    return Buffer.buffer(manifest.toString());
  }

  private static <T> T await(String host, Supplier<Future<T>> call) throws IOException {
    try {
      return Future.succeededFuture()
          .compose(start -> call.get())
          .toCompletionStage()
          .toCompletableFuture()
          .join();
    } catch (CompletionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      throw cause instanceof UncheckedIOException writing
          ? writing.getCause()
          : new IOException(host + " " + LookupException.of(cause).getMessage());
    }
  }
}
