package dev.podwright.registry.auth;

import static com.github.tomakehurst.wiremock.client.WireMock.equalTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.podwright.engine.Answer;
import dev.podwright.registry.Credential;
import dev.podwright.registry.OnRegistrySettings;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialProvidersTest extends OnRegistrySettings {
  private static final String RESPONSE =
      """
      {"apiVersion":"credentialprovider.kubelet.k8s.io/v1","kind":"CredentialProviderResponse",%s,
       "auth":{"*.test":{"username":"u","password":"wrong"},"a.test":{"username":"u","password":"s3cret"}}}
      """;

  /** The provider notes its arguments, a variable and its request, and then runs the script. */
  private void provide(String script) {
    assertThat(
            write("provider", "#!/bin/sh\necho \"$1 $REGION $(cat)\" >>\"$0.calls\"\n" + script)
                .toFile()
                .setExecutable(true))
        .isTrue();
    use(
        "registries: {'*.test': {endpoint: ENDPOINT, credentialProvider: {command: provider, args: ['a b'], env: {REGION: west}}}}");
    challengeUnless(equalTo(new Credential("", "u", "s3cret", "").basicHeader()), "Basic realm=r");
  }

  private void answer(String fields) {
    provide("echo '" + RESPONSE.formatted(fields) + "'");
  }

  private List<String> calls() throws IOException {
    return Files.readAllLines(folder.resolve("provider.calls"));
  }

  @ParameterizedTest
  @CsvSource({"Image,3", "Registry,2", "Global,1"})
  void anAnswerIsCachedForWhatItsKeyTypeSays(String type, int calls) throws IOException {
    answer("\"cacheKeyType\":\"" + type + "\"");
    for (String repository : List.of("x", "x", "y")) {
      assertThat(newTagOf("a.test", repository).found()).isPresent();
    }
    assertThat(newTagOf("b.test", "x").whyNot()).contains("HTTP 401");
    assertThat(calls())
        .hasSize(calls)
        .startsWith(
            "a b west {\"apiVersion\":\"credentialprovider.kubelet.k8s.io/v1\",\"kind\":\"CredentialProviderRequest\",\"image\":\"a.test/x\"}");
  }

  @Test
  void itIsAskedAgainBeforeItsDurationIsOverAndEachTimeWhenThatIsZero() throws IOException {
    answer("\"cacheKeyType\":\"Registry\",\"cacheDuration\":\"1h0m0.5s\"");
    newTagOf("a.test", "x");
    pass(Duration.ofMinutes(44));
    newTagOf("a.test", "x");
    assertThat(calls()).hasSize(1);
    pass(Duration.ofMinutes(2));
    newTagOf("a.test", "x");
    await().untilAsserted(() -> assertThat(calls()).hasSize(2));

    answer("\"cacheKeyType\":\"Image\",\"cacheDuration\":\"0s\"");
    assertThat(newTagOf("a.test", "x").found()).isPresent();
    assertThat(calls()).as("once for the tag, and once for its manifest").hasSize(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "echo s3cret; echo s3cret >&2; exit 3|exited with 3|true",
        "echo s3cret|printed no CredentialProviderResponse|false",
        "yes s3cret|printed more than 64 KiB|false",
        "sleep 600|did not answer in time|true"
      })
  void aFaultIsNamedAndNothingThatItPrintedIsQuoted(
      String script, String problem, boolean isTransient) {
    timeout = Duration.ofSeconds(script.startsWith("sleep") ? 1 : 20);
    provide(script);
    Answer<String> answer = newTagOf("a.test", "x");
    assertThat(answer.toString())
        .contains("its credential provider " + problem)
        .doesNotContain("s3cret");
    assertThat(answer.isTransientFailure()).isEqualTo(isTransient);
  }

  @Test
  void whatItStartedIsStoppedWithItWhenItPrintsTooMuch() throws IOException {
    provide("sleep 600 >/dev/null & echo $! >\"$0.child\"; yes");
    assertThat(newTagOf("a.test", "x").whyNot()).contains("printed more than");
    long child = Long.parseLong(Files.readString(folder.resolve("provider.child")).strip());
    // A process that has ended, and that nobody has waited for yet, has no command.
    await().until(() -> ProcessHandle.of(child).flatMap(left -> left.info().command()).isEmpty());
  }

  @Test
  void itServesOnlyRegistriesThatAreNamed() {
    for (String host : List.of("*", "*.azurecr.io")) {
      assertThatThrownBy(
              () -> use("registries: {'" + host + "': {credentialProvider: {command: /x}}}"))
          .hasMessageContaining("registries that anyone can create");
    }
    assertThatThrownBy(
            () ->
                use(
                    "registries: {a.test: {identity: azure-workload, credentialProvider: {command: /x}}}"))
        .hasMessageContaining("registries.a.test: has both");
  }
}
