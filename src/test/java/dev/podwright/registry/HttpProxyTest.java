package dev.podwright.registry;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.temporaryRedirect;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.base.pem.Pem;
import dev.podwright.support.FakeRegistry;
import dev.podwright.support.TinyProxy;
import dev.podwright.tls.Issuer;
import dev.podwright.tls.ServingKeys;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.net.URI;
import java.net.UnknownHostException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Through a real proxy, tinyproxy, which asks for a password. */
class HttpProxyTest extends OnRegistrySettings {
  @AutoClose private TinyProxy proxy;
  private String url;

  @BeforeEach
  void startTheProxy() throws IOException {
    proxy = new TinyProxy("127.0.0.1", folder);
    url = proxy.url();
  }

  @Test
  void httpsGoesThroughATunnelAndItsCertificateIsStillChecked() throws IOException {
    var authority = Issuer.authority(Instant.now());
    var keys = new ServingKeys();
    keys.serve(Issuer.serving(authority, List.of("localhost"), Instant.now()));
    write("ca.crt", Pem.of(authority.chain()));
    String manifest = FakeRegistry.manifest("/run");
    int port =
        vertx
            .createHttpServer(
                new HttpServerOptions().setSsl(true).setKeyCertOptions(KeyCertOptions.wrap(keys)))
            .requestHandler(request -> request.response().end(manifest))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    String settings =
        "{registries: {a.test: {endpoint: 'https://localhost:%d'%s}}, proxy: {url: '%s'}}";
    use(settings.formatted(port, ", caFile: ca.crt", url));
    assertThat(digestOf("a.test/x").found()).contains(FakeRegistry.digest(manifest));
    assertThat(proxy.log()).contains("CONNECT localhost:" + port);

    use(settings.formatted(port, "", url));
    assertThat(digestOf("a.test/x").whyNot()).contains("TLS handshake");
    use(settings.formatted(port, ", caFile: ca.crt", url.replace("word", "wrong")));
    assertThat(digestOf("a.test/x").whyNot())
        .isEqualTo("a.test could not be reached through the HTTP proxy");
  }

  @Test
  void theEnvironmentCountsOnlyWhenThatIsAskedForAndNoProxyIsHeeded() throws IOException {
    environment.put("http_proxy", url);
    String settings = "registries: {a.test: {endpoint: ENDPOINT}}\n";
    for (String direct : List.of("", "proxy: {fromEnvironment: true, noProxy: [127.0.0.0/8]}")) {
      use(settings + direct);
      assertThat(newTagOf("a.test", "x").found()).isPresent();
    }
    assertThat(proxy.log()).doesNotContain("/v2/");
    use(settings + "proxy: {fromEnvironment: true}");
    assertThat(newTagOf("a.test", "x").found()).isPresent();
    assertThat(proxy.log()).contains("HEAD " + registry.url() + "/v2/x/manifests/");

    HttpProxy some = HttpProxy.at(url).except(".corp.test").except("b.test:5000");
    assertThat(
            Stream.of("x.corp.test", "corp.test", "notcorp.test", "b.test:5000", "b.test")
                .filter(host -> some.serverFor(URI.create("https://" + host)).isEmpty()))
        .containsExactly("x.corp.test", "b.test:5000");
  }

  @Test
  void aHostIsStillCheckedBeforeTheProxyHearsOfIt() throws IOException {
    try (var internal = new FakeRegistry()) {
      use("{registries: {a.test: {endpoint: ENDPOINT}}, proxy: {url: '" + url + "'}}");
      registry.stubFor(any(anyUrl()).willReturn(temporaryRedirect(internal.url() + "/x")));
      assertThat(digestOf("a.test/x").whyNot()).contains("an internal address");
      assertThat(proxy.log()).contains(registry.url()).doesNotContain(internal.url());
    }
    assertThat(
            LookupException.of(
                    Transport.unresolved(
                        new UnknownHostException(), URI.create("https://b.test/v2/"), true))
                .asAnswer("b.test")
                .toString())
        .contains("no address in DNS", "list it in Podwright's registry settings");
  }

  @Test
  void aMistakeIsNamedWithoutThePassword() {
    assertThatThrownBy(
            () -> use("{registries: {}, proxy: {url: 'socks5://u:s3cret@p', noProxy: ['a, b']}}"))
        .hasMessageContainingAll(
            "proxy.url: is not a proxy's URL", "proxy.noProxy[0]: is not a host")
        .hasMessageNotContaining("s3cret");
  }
}
