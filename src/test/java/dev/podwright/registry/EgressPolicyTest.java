package dev.podwright.registry;

import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.temporaryRedirect;
import static com.github.tomakehurst.wiremock.client.WireMock.unauthorized;
import static dev.podwright.engine.ImageQuery.DIGEST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.lookup.RegistryClient;
import dev.podwright.support.FakeRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The address that must not be called is a second server of this test's, on loopback. */
class EgressPolicyTest {
  @AutoClose private static final Vertx VERTX = Vertx.vertx();
  @AutoClose private final FakeRegistry registry = new FakeRegistry();
  @AutoClose private final FakeRegistry internal = new FakeRegistry();

  private Answer<String> lookUp(String image, String listed) {
    var reach = new EgressPolicy(listed::equals, false, HttpProxy.NONE);
    return new RegistryClient(
            VERTX,
            host ->
                new RegistryRoute(
                        Optional.of(URI.create(registry.url()))
                            .filter(url -> host.equals("a.test")),
                        "",
                        Optional::empty)
                    .with(reach),
            new SimpleMeterRegistry())
        .ask(DIGEST, ImageReference.parse(image), any -> List.of())
        .join();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"127.0.0.1", "localhost", "LOCALHOST", "127.1", "2130706433", "[::ffff:7f00:1]"})
  void noSpellingInAnImageARedirectOrARealmLeadsInside(String host) {
    String address = host + ":" + internal.port();
    assertThat(lookUp(address + "/x", "").whyNot()).containsPattern("(local|internal) address");
    registry.stubFor(any(anyUrl()).willReturn(temporaryRedirect("http://" + address + "/x")));
    assertThat(lookUp("a.test/x", "").whyNot()).containsPattern("an internal address|not HTTPS");
    registry.stubFor(
        any(anyUrl())
            .willReturn(
                unauthorized()
                    .withHeader(
                        "WWW-Authenticate", "Bearer realm=\"http://" + address + "/token\"")));
    assertThat(lookUp("a.test/x", "").whyNot()).containsPattern("an internal address|not HTTPS");
    assertThat(internal.requests()).isZero();
  }

  @Test
  void aListedHostIsCalled() {
    String digest = internal.serveImage("x", "latest", "/run");
    registry.stubFor(
        any(anyUrl()).willReturn(temporaryRedirect(internal.url() + "/v2/x/manifests/latest")));
    assertThat(lookUp("a.test/x", "127.0.0.1:" + internal.port()).found()).contains(digest);
  }

  /** Nothing is called here. */
  @Test
  void addressesAreToldApart() throws UnknownHostException {
    for (String address :
        List.of(
            "10.0.0.1",
            "172.31.0.1",
            "192.168.0.1",
            "169.254.0.1",
            "100.127.0.1",
            "0.0.0.0",
            "224.0.0.1",
            "fd00::1",
            "fe80::1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
            "203.0.113.1",
            "100.128.0.1",
            "2001:db8::1")) {
      assertThat(EgressPolicy.isPublic(InetAddress.getByName(address)))
          .as(address)
          .isEqualTo(address.matches("203.*|100.128.*|2001.*"));
    }
    assertThatThrownBy(
            () ->
                new EgressPolicy(host -> false, true, HttpProxy.NONE).publicAddress("203.0.113.1"))
        .hasMessageContaining("only once its registry settings list it");
  }
}
