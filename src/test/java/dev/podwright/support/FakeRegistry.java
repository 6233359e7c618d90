package dev.podwright.support;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.SignedImage;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A registry on loopback that can be made to misbehave. */
public final class FakeRegistry extends WireMockServer implements AutoCloseable {
  private final String address;

  public FakeRegistry() {
    this("127.0.0.1");
  }

  public FakeRegistry(String address) {
    super(
        WireMockConfiguration.options()
            .dynamicPort()
            .bindAddress(address)
            .http2PlainDisabled(true));
    this.address = address;
    start();
  }

  public String url() {
    return "http://" + address + ":" + port();
  }

  public static String digest(String body) {
    return OciArtifact.digest(body.getBytes(UTF_8));
  }

  public static String config(String entrypoint) {
    return "{\"config\":{\"Entrypoint\":[\"" + entrypoint + "\"],\"Cmd\":null}}";
  }

  public static String manifest(String entrypoint) {
    return "{\"schemaVersion\":2,\"config\":{\"digest\":\"" + digest(config(entrypoint)) + "\"}}";
  }

  /** Serves an image under a tag and under its digest, which it returns. */
  public String serveImage(String repository, String tag, String entrypoint) {
    stubFor(
        get(urlPathEqualTo("/v2/" + repository + "/blobs/" + digest(config(entrypoint))))
            .atPriority(9)
            .willReturn(ok(config(entrypoint))));
    return serveManifest(repository, tag, manifest(entrypoint));
  }

  public String serveManifest(String repository, String tag, String body) {
    for (String reference : List.of(tag, digest(body))) {
      stubFor(
          any(urlPathEqualTo("/v2/" + repository + "/manifests/" + reference))
              .atPriority(9)
              .willReturn(ok(body).withHeader("Docker-Content-Digest", digest(body))));
    }
    return digest(body);
  }

  /** Serves it under this tag and under its digest, and returns its entry for a list. */
  public ObjectNode serve(String repository, String tag, OciArtifact artifact) {
    stubFor(
        get(urlPathEqualTo("/v2/" + repository + "/blobs/" + OciArtifact.digest(artifact.blob())))
            .atPriority(9)
            .willReturn(ok().withBody(artifact.blob())));
    serveManifest(repository, tag, artifact.manifest());
    return artifact.listed();
  }

  public void serveReferrers(String repository, String digest, List<? extends JsonNode> entries) {
    stubFor(
        get(urlPathEqualTo("/v2/" + repository + "/referrers/" + digest))
            .atPriority(9)
            .willReturn(ok(OciArtifact.index(entries))));
  }

  /** Serves a new image with this signature, and returns its digest. */
  public String serveSigned(String repository, String tag, Function<SignedImage, Envelope> sign) {
    String digest = serveImage(repository, tag, tag);
    var image = new SignedImage(digest, OciArtifact.MANIFEST, manifest(tag).length());
    serveReferrers(
        repository,
        digest,
        List.of(serve(repository, "signature", OciArtifact.of(sign.apply(image), image))));
    return digest;
  }

  public int requests() {
    return getAllServeEvents().size();
  }

  @Override
  public void close() {
    stop();
  }
}
