package dev.podwright.cluster;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.any;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.FakeRegistry;
import dev.podwright.support.Yaml;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

@OnControlPlane
@Installed(Installed.BY_THE_TEST)
class RegistryOutageIT extends OnInstallation {
  private static ObjectNode withoutCommand(String name) {
    return Yaml.pod("containers: [{name: main, image: 'shaky.test/" + name + ":1'}]");
  }

  @Test
  void aRegistryInTroubleCostsOnlyThePodsThatNeedIt() {
    try (var registry = new FakeRegistry()) {
      String digest = registry.serveImage("cached", "1", "/run");
      install(
          NO_CONTROLLER,
          "--set-json=registries.shaky\\.test={\"endpoint\": \"" + registry.url() + "\"}");
      applyPolicies(mirrorPolicy().replace("allow: [", "allow: [shaky.test, "));
      submit(withoutCommand("cached"));

      Consumer<String> check =
          name -> {
            assertThat(submit(withoutCommand("cached")).toString()).contains(digest);
            assertThat(offer(withoutCommand(name)).refused())
                .contains("denied the request", "shaky.test", "submit it again shortly");
          };
      assertNoRequestFailsDuring(
          () -> {
            registry.stubFor(any(anyUrl()).willReturn(aResponse().withFixedDelay(20_000)));
            check.accept("slow");
            registry.stubFor(any(anyUrl()).willReturn(aResponse().withStatus(429)));
            check.accept("limited");
            registry.stop();
            check.accept("down");
          });
    }
  }
}
