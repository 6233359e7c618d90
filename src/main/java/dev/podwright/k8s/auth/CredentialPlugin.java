package dev.podwright.k8s.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.runtime.ProcessResult;
import dev.podwright.base.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a kubeconfig's {@code exec} entry, by the protocol of {@code client.authentication.k8s.io}.
 */
final class CredentialPlugin {
  /** Long enough to sign in with a browser. */
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private static final int MAX_OUTPUT_BYTES = 1 << 20;

  private CredentialPlugin() {}

  /** The status of its ExecCredential. What it has to tell the user goes to standard error. */
  static JsonNode run(Kubeconfig config) {
    KubeconfigEntry exec = config.user().map("exec");
    String program = Text.quote(exec.text("command"));
    if (exec.text("command").isEmpty()) {
      throw exec.problem("command", "is required. Name the credential plugin to run.");
    }
    ProcessResult result;
    try {
      Process process = command(config, exec).start();
      var unused =
          process
              .onExit()
              .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .exceptionally(late -> process.destroyForcibly());
      result = ProcessResult.await(process, "", MAX_OUTPUT_BYTES);
    } catch (IOException | IllegalArgumentException e) {
      throw exec.problem(
          "command",
          (program
                  + " cannot be run. Install it, or put it on your PATH. "
                  + Text.printable(exec.text("installHint")))
              .strip());
    }
    JsonNode status = Json.objectOrEmpty(result.output()).path("status");
    String credential = Json.text(status, "token") + Json.text(status, "clientCertificateData");
    if (result.status() == 0 && !credential.isBlank()) {
      return status;
    }
    String why =
        result.status() != 0
            ? "it exited with status " + result.status()
            : "it printed no ExecCredential with a token or a certificate";
    String problem =
        "%s gave no credential: %s. Run `kubectl get pods` with this kubeconfig to see why."
            .formatted(program, why);
    throw config.user().problem("exec", problem);
  }

  private static ProcessBuilder command(Kubeconfig config, KubeconfigEntry exec) {
    String program = exec.text("command");
    List<String> command = new ArrayList<>(exec.strings("args"));
    command.add(
        0, program.contains("/") ? exec.file().resolveSibling(program).toString() : program);
    boolean interactive =
        Boolean.getBoolean("podwright.interactive")
            && !exec.text("interactiveMode").equals("Never");
    var builder =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .redirectInput(
                interactive ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
    exec.maps("env")
        .forEach(entry -> builder.environment().put(entry.text("name"), entry.text("value")));
    builder
        .environment()
        .put("KUBERNETES_EXEC_INFO", execInfo(config.cluster(), exec, interactive).toString());
    return builder;
  }

  private static ObjectNode execInfo(
      KubeconfigEntry cluster, KubeconfigEntry exec, boolean interactive) {
    ObjectNode request =
        Json.object().put("apiVersion", exec.text("apiVersion")).put("kind", "ExecCredential");
    ObjectNode spec = request.putObject("spec").put("interactive", interactive);
    if (exec.flag("provideClusterInfo")) {
      ObjectNode info =
          ((ObjectNode) cluster.node())
              .deepCopy()
              .retain("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url")
              .put(
                  "certificate-authority-data",
                  Base64.getEncoder()
                      .encodeToString(cluster.dataOrFile("certificate-authority").getBytes(UTF_8)));
      JsonNode extension =
          Edits.named(cluster.node().path("extensions"), "client.authentication.k8s.io/exec")
              .path("extension");
      if (extension.isObject()) {
        info.set("config", extension);
      }
      spec.set("cluster", info);
    }
    return request;
  }
}
