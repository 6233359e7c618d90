package dev.podwright.registry.lookup;

import static com.github.tomakehurst.wiremock.client.WireMock.absent;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.head;
import static com.github.tomakehurst.wiremock.client.WireMock.including;
import static com.github.tomakehurst.wiremock.client.WireMock.ok;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.client.WireMock.temporaryRedirect;
import static com.github.tomakehurst.wiremock.client.WireMock.unauthorized;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathMatching;
import static dev.podwright.engine.ImageQuery.COMMANDS;
import static dev.podwright.engine.ImageQuery.DIGEST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.engine.Answer;
import dev.podwright.engine.ImageCommands;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.Credential;
import dev.podwright.registry.Keyring;
import dev.podwright.registry.OnRegistrySettings;
import dev.podwright.support.FakeRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Registries and images that containerd copes with. */
class AsContainerdTest extends OnRegistrySettings {
  private static final ImageReference IMAGE = ImageReference.parse("a.test/x:1");

  @BeforeEach
  void useTheRegistry() {
    use("registries: {a.test: {endpoint: ENDPOINT}}");
  }

  private Answer<ImageCommands> commands() {
    return client.ask(COMMANDS, IMAGE, any -> List.of()).join();
  }

  private List<String> requests() {
    List<String> requests =
        registry.getAllServeEvents().stream()
            .map(event -> event.getRequest().getMethod() + " " + event.getRequest().getUrl())
            .toList();
    registry.resetRequests();
    return requests;
  }

  @Test
  void aTagThatHasNotMovedCostsOneHeadAndNoPull() {
    String digest = registry.serveImage("x", "1", "/run");
    commands();
    assertThat(requests())
        .filteredOn(request -> request.contains("/manifests/"))
        .containsExactlyInAnyOrder(
            "HEAD /v2/x/manifests/1?ns=a.test", "GET /v2/x/manifests/" + digest + "?ns=a.test");
    pass(Duration.ofSeconds(61));
    assertThat(commands().found()).isPresent();
    assertThat(requests()).containsExactly("HEAD /v2/x/manifests/1?ns=a.test");
  }

  @Test
  void aRegistryThatKnowsNoHeadOrGivesAWrongDigestIsStillRead() {
    String digest = registry.serveImage("x", "1", "/run");
    for (var answer :
        List.of(
            status(405),
            ok(),
            ok().withHeader("Docker-Content-Digest", FakeRegistry.digest("other")))) {
      registry.stubFor(head(anyUrl()).willReturn(answer));
      useTheRegistry();
      assertThat(digestOf("a.test/x:1").found()).contains(digest);
    }
  }

  @Test
  void aHostThatARedirectLedToGetsAnAnonymousTokenForItsOwnScope() {
    try (var store = new FakeRegistry()) {
      use("registries: {a.test: {endpoint: ENDPOINT}, '127.0.0.1:%d': {}}".formatted(store.port()));
      String digest = store.serveImage("project/x", "1", "/run");
      registry.stubFor(
          any(anyUrl()).willReturn(temporaryRedirect(store.url() + "/v2/project/x/manifests/1")));
      store.stubFor(
          any(urlPathMatching("/v2/.*"))
              .withHeader("Authorization", absent())
              .willReturn(
                  unauthorized()
                      .withHeader(
                          "WWW-Authenticate",
                          "Bearer realm=\"/token\",scope=\"repository:project/x:pull\"")));
      store.stubFor(
          get(urlPathEqualTo("/token"))
              .withHeader("Authorization", absent())
              .withQueryParam("scope", including("repository:project/x:pull"))
              .willReturn(okJson("{\"token\":\"t\"}")));
      assertThat(
              client
                  .ask(DIGEST, IMAGE, any -> List.of(new Credential("team", "u", "p", "")))
                  .join()
                  .found())
          .contains(digest);
      assertThat(store.getAllServeEvents().toString()).doesNotContain("Basic");
    }
  }

  @Test
  void anEndpointMayHaveAPathOfItsOwn() {
    String digest = registry.serveImage("cache/x", "1", "/run");
    use("registries: {a.test: {endpoint: '" + registry.url() + "/v2/cache/'}}");
    assertThat(digestOf("a.test/x:1").found()).contains(digest);
    requests();
    use("registries: {a.test: {endpoint: '" + registry.url() + "/mirror'}}");
    digestOf("a.test/x:1");
    assertThat(requests()).containsExactly("HEAD /mirror/v2/x/manifests/1?ns=a.test");
  }

  @Test
  void keysAreReadInAnyCase() {
    String config = "{\"Config\":{\"entrypoint\":[\"/run\"],\"CMD\":[\"a\"]}}";
    registry.stubFor(get(urlPathMatching("/v2/x/blobs/.*")).willReturn(ok(config)));
    registry.serveManifest(
        "x", "1", "{\"Config\":{\"Digest\":\"" + FakeRegistry.digest(config) + "\"}}");
    challengeUnless(equalTo(new Credential("", "u", "p", "").basicHeader()), "Basic");
    List<Credential> secret =
        Keyring.credentialsIn(
            List.of("{\"Auths\":{\"a.test\":{\"Username\":\"u\",\"Password\":\"p\"}}}"),
            "team",
            IMAGE);
    assertThat(
            client
                .ask(COMMANDS, IMAGE, any -> secret)
                .join()
                .found()
                .orElseThrow()
                .byArchitecture())
        .isEqualTo(
            Map.of(ImageCommands.ANY, new ImageCommands.Command(List.of("/run"), List.of("a"))));
  }

  @Test
  void anIndexMayHoldAnIndexButNotWithoutEnd() {
    String child = "{\"digest\":\"%s\",\"platform\":{\"os\":\"linux\",\"architecture\":\"%s\"}}";
    String digest =
        registry.serveManifest(
            "x",
            "1",
            "{\"manifests\":["
                + child.formatted(registry.serveImage("x", "a", "/x86"), "amd64")
                + ","
                + child.formatted(registry.serveImage("x", "b", "/arm"), "arm64")
                + "]}");
    for (int depth = 1; depth <= 3; depth++) {
      digest =
          registry.serveManifest("x", "1", "{\"manifests\":[{\"digest\":\"" + digest + "\"}]}");
      useTheRegistry();
      assertThat(commands())
          .isEqualTo(
              depth == 3
                  ? new Answer.Failed<>("the image has indexes nested more than 2 deep", false)
                  : new Answer.Found<>(
                      new ImageCommands(
                          digest,
                          Map.of(
                              "amd64", new ImageCommands.Command(List.of("/x86"), List.of()),
                              "arm64", new ImageCommands.Command(List.of("/arm"), List.of())))));
    }
  }
}
