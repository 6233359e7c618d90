package dev.podwright.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.image.ImageReference;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyringTest {
  private static List<String> users(String config, String image) {
    return Keyring.parse(config.replace('\'', '"'), "ns")
        .orElseThrow()
        .credentialsFor(ImageReference.parse(image))
        .stream()
        .map(Credential::username)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "https://index.docker.io/v1/, busybox, true", "docker.io, acme/x, true",
        "https://a.io, a.io/x, true", "*.a.io, b.a.io/x, true", "*.a.io, a.io/x, false",
    "*.a.io, b.a.io:5000/x, false", "a.io:5000, a.io/x, false", "a.io/team, a.io/team/x, true",
        "a.io/team, a.io/other, false", "a.io, a.io.example.org/x, false"
  })
  void matchesAsTheKubeletDoes(String key, String image, boolean matches) {
    assertThat(users("{'auths':{'" + key + "':{'username':'u','password':'p'}}}", image))
        .hasSize(matches ? 1 : 0);
  }

  @Test
  void readsBothFormatsAndPutsTheMostSpecificFirst() {
    String auth = Base64.getEncoder().encodeToString("narrow:p:with:colons".getBytes(UTF_8));
    assertThat(
            users(
                "{'a.io':{'username':'wide','password':'p'},'a.io/team':{'auth':'" + auth + "'}}",
                "a.io/team/x"))
        .containsExactly("narrow", "wide");
    assertThat(Keyring.parse("{\"auths\": hunter2", "ns")).isEmpty();
    assertThat(new Credential("ns", "user", "hunter2", "token").toString())
        .doesNotContain("user", "hunter2", "token");
  }
}
