package dev.podwright.k8s.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.podwright.base.pem.Pem;
import dev.podwright.base.text.BadInputException;
import dev.podwright.tls.Identity;
import dev.podwright.tls.Issuer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubeconfigTest {
  private static final Vertx VERTX = Vertx.vertx();

  @TempDir Path folder;
  private final Map<String, String> environment = new HashMap<>();

  @AfterAll
  static void close() {
    VERTX.close().await();
  }

  private Path write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(folder.resolve(name), text);
  }

  private Path kubeconfig(String cluster, String user) throws IOException {
    return write(
        ".kube/config",
        """
        current-context: c
        contexts: [{name: c, context: {cluster: c, user: u}}]
        clusters: [{name: c, cluster: {%s}}]
        users: [{name: u, user: {%s}}]
        """
            .formatted(cluster.isEmpty() ? "server: 'https://api.test'" : cluster, user));
  }

  private CredentialSource load(Optional<String> context, Impersonation flags) {
    environment.put("HOME", folder.toString());
    return new CredentialSource(
        VERTX,
        new KubeconfigLoader(environment, folder.resolve("account")),
        new ClusterSelection(Optional.empty(), context, flags),
        false);
  }

  private CredentialSource load() {
    return load(Optional.empty(), Impersonation.NONE);
  }

  private static String renewed(CredentialSource source) {
    source.reject(source.fresh().await());
    return source.fresh().await().authorization();
  }

  @Test
  void theFirstFileThatHasAnEntryWinsAndPathsAreRelativeToIt() throws IOException {
    write("two/token", "from-two\n");
    Path empty = write("empty", "");
    Path one =
        write(
            "one/config",
            "{\n\t\"current-context\": \"a\",\n\t\"users\": null,\n\t\"clusters\": [{\"name\": \"c\", \"cluster\": {\"server\": \"https://one.test/k8s/\"}}]\n}");
    Path two =
        write(
            "two/config",
            """
        current-context: b
        contexts: [{name: a, context: {cluster: c, user: u, namespace: team}}, {name: b, context: {cluster: c, user: nobody}}]
        clusters: [{name: c, cluster: {server: 'https://two.test', tls-server-name: two}}]
        users: [{name: u, user: {tokenFile: token}}, {name: nobody}]
        """);
    environment.put(
        "KUBECONFIG", ":" + folder.resolve("absent") + ":" + empty + ":" + one + ":" + two);
    CredentialSource source = load();
    assertThat(source.endpoint())
        .isEqualTo(new Endpoint(URI.create("https://one.test/k8s"), "", Optional.empty()));
    assertThat(source.namespace()).isEqualTo("team");
    assertThat(source.latest().authorization()).isEqualTo("Bearer from-two");
    assertThat(load(Optional.of("b"), Impersonation.NONE).latest().authorization()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      token: a, tokenFile: token | Bearer from-file
      token: a, tokenFile: absent | Bearer a
      username: a, password: b, exec: {command: absent} | Basic YTpi
      token: a, exec: {command: absent} | Bearer a
      exec: {command: ./bin/plugin, args: [x], env: [{name: V, value: z}]} | Bearer x-z
      exec: {command: bin/plugin, args: null, env: null} | Bearer -
      """)
  void credentialsRankAsInKubectl(String user, String authorization) throws IOException {
    write(".kube/token", "from-file\n");
    Path plugin =
        write(".kube/bin/plugin", "#!/bin/sh\necho '{\"status\": {\"token\": \"'$1-$V'\"}}'");
    assertThat(plugin.toFile().setExecutable(true)).isTrue();
    kubeconfig("", user);
    assertThat(load().latest().authorization()).isEqualTo(authorization);
  }

  @Test
  void eachFlagReplacesItsOwnFieldOfTheImpersonation() throws IOException {
    kubeconfig("", "as: bob, as-groups: [a, b], as-uid: '1', as-user-extra: {'acme.com/a b': [x]}");
    assertThat(
            load(Optional.empty(), new Impersonation("eve", List.of(), "2", Map.of()))
                .latest()
                .impersonation()
                .headers())
        .map(Object::toString)
        .containsExactly(
            "Impersonate-User=eve",
            "Impersonate-Uid=2",
            "Impersonate-Group=a",
            "Impersonate-Group=b",
            "Impersonate-Extra-acme.com%2Fa%20b=x");
    kubeconfig("", "");
    assertThatThrownBy(
            () -> load(Optional.empty(), new Impersonation("", List.of("a"), "", Map.of())))
        .hasMessageStartingWith("--as is required with --as-group");
  }

  @Test
  void aPodUsesItsServiceAccountAndFollowsItsToken() throws IOException {
    Identity authority = Issuer.authority(Instant.now());
    write("account/ca.crt", Pem.of(authority.chain()));
    write("account/namespace", "system");
    write("account/token", "first");
    write(".kube/config", "kind: Config");
    environment.putAll(
        Map.of("KUBERNETES_SERVICE_HOST", "fd00::1", "KUBERNETES_SERVICE_PORT", "443"));
    CredentialSource source = load();
    assertThat(source.endpoint().server()).hasToString("https://[fd00::1]:443");
    assertThat(source.namespace()).isEqualTo("system");
    assertThat(source.latest().tls().authorities()).isEqualTo(authority.chain());
    assertThat(source.latest().renewAt()).isBefore(Instant.now().plusSeconds(61));
    write("account/token", "second");
    assertThat(renewed(source)).isEqualTo("Bearer second");
  }

  @Test
  void renewalFollowsTheFileButNeverToAnotherServer() throws IOException {
    kubeconfig("", "token: first");
    CredentialSource source = load();
    Files.delete(kubeconfig("", ""));
    assertThat(renewed(source)).isEqualTo("Bearer first");
    kubeconfig("", "token: second");
    assertThat(renewed(source)).isEqualTo("Bearer second");
    kubeconfig("server: 'https://other.test'", "token: third");
    assertThatThrownBy(() -> renewed(source)).hasMessageContaining("cluster.server: has changed");
    assertThat(source.latest().authorization()).isEqualTo("Bearer second");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      `` | tokenFile: absent | .kube/absent: no such file
      `` | tokenFile: /dev/null | :4: users[0].user.tokenFile: names an empty file
      `` | token: 'own-secret | is not a usable kubeconfig. It is not valid YAML or JSON at line
      `` | token: own-secret x | :4: users[0].user.token: the token has spaces
      `` | as: [bob] | :4: users[0].user.as: must be a string
      `` | as: "a\\nb" | users[0].user.as: the identity has a line break
      `` | as: bob, as-groups: a | users[0].user.as-groups: must be a list of strings
      `` | as-groups: [a] | users[0].user.as: is required with as-groups
      `` | client-certificate-data: YQ== | client-certificate: there is no PEM
      `` | client-key-data: own-secret | client-key-data: is not base64
      `` | exec: {command: ./absent, installHint: Ask IT} | cannot be run. Install it, or put it on your PATH. Ask IT
      `` | exec: {command: sh, args: [-c, 'echo own-secret; exit 3']} | it exited with status 3
      `` | exec: {command: echo, args: [own-secret]} | it printed no ExecCredential
      `` | exec: {} | exec.command: is required
      `` | auth-provider: {name: gcp} | auth-provider.name: only oidc
      tls-server-name: a | `` | :3: clusters[0].cluster.server: is required
      server: 'ftp://u:own-secret@a' | `` | server: is not a usable address
      server: a, proxy-url: 'https://u:own-secret@b' | `` | proxy-url: is not a usable proxy
      server: a, insecure-skip-tls-verify: 'true' | `` | insecure-skip-tls-verify: must be true or false
      """)
  void aMistakeIsLocatedWithoutQuotingASecret(String cluster, String user, String message)
      throws IOException {
    Path file = kubeconfig(cluster, user);
    assertThatThrownBy(this::load)
        .isInstanceOf(BadInputException.class)
        .hasMessageStartingWith(file.toString())
        .hasMessageContaining(message)
        .hasMessageNotContaining("own-secret");
  }

  /** Such as a browser that it opened for signing in. */
  @Test
  void whatAPluginStartedOutlivesItWhenItPrintsTooMuch(@TempDir Path signals) throws IOException {
    String script =
        "cd %s; (until [ -e asked ] || [ ! -d $PWD ]; do sleep 0.1; done; touch alive) >/dev/null & yes"
            .formatted(signals);
    kubeconfig("server: a", "exec: {command: sh, args: [-c, '" + script + "']}");
    assertThatThrownBy(this::load).hasMessageContaining("gave no credential");
    Files.createFile(signals.resolve("asked"));
    await().until(() -> Files.exists(signals.resolve("alive")));
  }

  @Test
  void aKubeconfigMayBeOneYamlMapInFlowStyle() throws IOException {
    write(
        ".kube/config",
        """
 {current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}], # a comment
  clusters: [{name: c, cluster: {server: 'https://api.test'}}],
  users: [{name: u, user: {token: t, as: ada}}]}
 """);
    Credentials credentials = load().fresh().await();
    assertThat(credentials.authorization()).isEqualTo("Bearer t");
    assertThat(credentials.impersonation().headers())
        .containsExactly(Map.entry("Impersonate-User", "ada"));
  }

  @Test
  void whatIsMissingIsNamed() throws IOException {
    assertThatThrownBy(this::load)
        .hasMessageStartingWith("No cluster is configured. There is no ~/.kube/config.");
    write(".kube/config", "contexts: [{name: production, context: {cluster: gone}}]");
    assertThatThrownBy(this::load).hasMessageContaining("current-context: is not set");
    assertThatThrownBy(() -> load(Optional.of("prodution"), Impersonation.NONE))
        .hasMessageContainingAll(
            "--context: the kubeconfig has no context \"prodution\"", "production");
    assertThatThrownBy(() -> load(Optional.of("production"), Impersonation.NONE))
        .hasMessageContaining(
            ":1: contexts[0].context.cluster: the kubeconfig has no cluster \"gone\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      https://api.corp.test | '' | true
      http://api.corp.test | '' | false
      https://127.0.0.1:6443 | '' | false
      https://api.corp.test | * | false
      https://api.corp.test | other.test, .corp.test | false
      https://api.corp.test | corp.test:443 | false
      https://api.corp.test | corp.test:80 | true
      https://api.corp.test | orp.test | true
      https://10.1.2.3 | 10.0.0.0/8 | false
      https://10.1.2.3 | 10.2.0.0/16,2.3 | true
      """)
  void theProxyVariablesMeanWhatTheyDoToKubectl(URI server, String exempt, boolean proxied) {
    var variables =
        new ProxyVariables(Map.of("https_proxy", "proxy.test:3128", "NO_PROXY", exempt));
    assertThat(variables.applyTo(new Endpoint(server, "", Optional.empty())).proxy())
        .isEqualTo(Optional.of(URI.create("http://proxy.test:3128")).filter(proxy -> proxied));
  }
}
