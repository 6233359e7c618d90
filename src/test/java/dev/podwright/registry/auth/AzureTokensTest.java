package dev.podwright.registry.auth;

import static com.github.tomakehurst.wiremock.client.WireMock.anyRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.okJson;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.client.WireMock.urlPathEqualTo;
import static dev.podwright.engine.ImageQuery.COMMANDS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.podwright.engine.Answer;
import dev.podwright.image.ImageReference;
import dev.podwright.registry.OnRegistrySettings;
import dev.podwright.support.FakeRegistry;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Microsoft Entra ID and the registry are both played on loopback. */
class AzureTokensTest extends OnRegistrySettings {
  private static final String ACR = "acme.azurecr.io";
  private static final String TOKEN_PATH = "/tenant/oauth2/v2.0/token";
  private static final String SETTINGS =
      "registries: {'*': {endpoint: ENDPOINT}, acme.azurecr.io: {identity: azure-workload}}";

  @AutoClose private final FakeRegistry entra = new FakeRegistry();

  @BeforeEach
  void signIn() {
    environment.put("AZURE_CLIENT_ID", "client");
    environment.put("AZURE_TENANT_ID", "tenant");
    environment.put("AZURE_AUTHORITY_HOST", entra.url() + "/");
    environment.put("AZURE_FEDERATED_TOKEN_FILE", folder.resolve("token").toString());
    use(SETTINGS);
    issue("first");
    challengeUnless(
        equalTo("Bearer pull"),
        "Bearer realm=\"" + registry.url() + "/oauth2/token\",service=\"" + ACR + "\"");
  }

  /** The kubelet has renewed the pod's token, and each later token is derived from it. */
  private void issue(String generation) {
    write("token", "pod-" + generation + "\n");
    String claims = "{\"exp\":" + Instant.now().plus(ofHours(3)).getEpochSecond() + "}";
    String refresh =
        generation
            + "."
            + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8))
            + ".signature";
    entra.stubFor(
        post(TOKEN_PATH)
            .withFormParam("grant_type", equalTo("client_credentials"))
            .withFormParam("client_id", equalTo("client"))
            .withFormParam("scope", equalTo("https://containerregistry.azure.net/.default"))
            .withFormParam(
                "client_assertion_type",
                equalTo("urn:ietf:params:oauth:client-assertion-type:jwt-bearer"))
            .withFormParam("client_assertion", equalTo("pod-" + generation))
            .willReturn(
                okJson("{\"access_token\":\"entra-" + generation + "\",\"expires_in\":3600}")));
    registry.stubFor(
        post("/oauth2/exchange")
            .withFormParam("grant_type", equalTo("access_token"))
            .withFormParam("service", equalTo(ACR))
            .withFormParam("tenant", equalTo("tenant"))
            .withFormParam("access_token", equalTo("entra-" + generation))
            .willReturn(okJson("{\"refresh_token\":\"" + refresh + "\"}")));
    registry.stubFor(
        get(urlPathEqualTo("/oauth2/token"))
            .withBasicAuth("00000000-0000-0000-0000-000000000000", refresh)
            .willReturn(okJson("{\"access_token\":\"pull\"}")));
    registry.stubFor(get(urlPathEqualTo("/oauth2/token")).atPriority(9).willReturn(status(401)));
  }

  private Answer<String> lookUp() {
    return newTagOf(ACR, "team/x");
  }

  @Test
  void manyLookUpsShareOneSignIn() {
    IntStream.range(0, 20).forEach(i -> registry.serveImage("r" + i, "1", "/run"));
    var answers =
        IntStream.range(0, 20)
            .mapToObj(
                i ->
                    client.ask(
                        COMMANDS, ImageReference.parse(ACR + "/r" + i + ":1"), any -> List.of()))
            .toList();
    assertThat(answers).allMatch(answer -> answer.join().found().isPresent());
    assertThat(entra.requests()).isOne();
  }

  @Test
  void theTokenIsRenewedEarlyFromTheFileAsItIsThen() {
    lookUp();
    issue("second");
    pass(ofMinutes(130));
    lookUp();
    assertThat(entra.requests()).isOne();
    pass(ofMinutes(10));
    assertThat(lookUp().found()).isPresent();
    await()
        .untilAsserted(
            () ->
                assertThat(registry.getAllServeEvents())
                    .anyMatch(
                        event -> event.getRequest().getBodyAsString().contains("entra-second")));
  }

  @Test
  void anOutageGoesUnnoticedUntilTheTokenExpiresAndThenIsTransient() {
    lookUp();
    entra.stubFor(post(TOKEN_PATH).willReturn(status(503)));
    pass(ofMinutes(170));
    assertThat(lookUp().found()).isPresent();
    pass(ofMinutes(11));
    Answer<String> during = lookUp();
    assertThat(during.whyNot())
        .isEqualTo(ACR + " was not asked, because Microsoft Entra ID is unavailable (HTTP 503)");
    assertThat(during.isTransientFailure()).isTrue();
    issue("second");
    pass(ofSeconds(11));
    assertThat(lookUp().found()).isPresent();
  }

  @Test
  void aRefusalGivesItsCodeAndItsRemedyButNothingOfItsBodyAndIsNotRepeatedAtOnce() {
    entra.stubFor(
        post(TOKEN_PATH)
            .willReturn(
                status(400)
                    .withBody("{\"error_description\":\"pod-first\",\"error_codes\":[700213]}")));
    Answer<String> refused = lookUp();
    assertThat(refused.toString())
        .contains("HTTP 400, AADSTS700213", "federated credential")
        .doesNotContain("pod-first");
    assertThat(refused.isTransientFailure()).isFalse();
    lookUp();
    assertThat(entra.requests()).isOne();

    issue("second");
    registry.stubFor(post("/oauth2/exchange").willReturn(status(401).withBody("entra-second")));
    pass(ofSeconds(11));
    assertThat(lookUp().toString())
        .contains("its token exchange gave no token (HTTP 401)", "AcrPull")
        .doesNotContain("entra-second");
  }

  @Test
  void aRevokedTokenIsReplacedButNotOncePerRefusal() {
    lookUp();
    registry.stubFor(get(urlPathEqualTo("/oauth2/token")).willReturn(status(401)));
    assertThat(newTagOf(ACR, "a").remedyOr("")).contains("let Podwright's own credentials pull it");
    newTagOf(ACR, "b");
    assertThat(entra.requests()).isOne();
    issue("second");
    pass(ofSeconds(61));
    await().untilAsserted(() -> assertThat(newTagOf(ACR, "c").found()).isPresent());
  }

  @Test
  void noTokenGoesToARegistryOrARealmThatIsNotListed() {
    assertThat(newTagOf("stranger.azurecr.io", "x").remedyOr(""))
        .contains("If nodes pull it with their own identity");
    assertThat(entra.requests()).isZero();

    try (var elsewhere = new FakeRegistry()) {
      challengeUnless(equalTo("Bearer pull"), "Bearer realm=\"" + elsewhere.url() + "/token\"");
      assertThat(lookUp().whyNot()).contains("asked for Podwright's own credentials to be sent to");
      elsewhere.verify(0, anyRequestedFor(anyUrl()));
    }
    assertThatThrownBy(() -> use("registries: {'*.azurecr.io': {identity: azure-workload}}"))
        .hasMessageContainingAll(
            "registries.yaml", "registries.*.azurecr.io.identity", "full name");
  }

  @Test
  void aPodWithoutTheIdentitySaysWhatToSet() {
    environment.remove("AZURE_CLIENT_ID");
    use(SETTINGS);
    assertThat(lookUp().toString())
        .contains("AZURE_CLIENT_ID is not set", "azureWorkloadIdentity.clientId");
  }
}
