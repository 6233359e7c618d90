package dev.podwright.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.kube.Secrets;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a kubeconfig's {@code exec} entry, by the protocol of {@code client.authentication.k8s.io}.
 */
final class CredentialPlugin {
  /** Long enough to sign in with a browser. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final int MAX_OUTPUT_BYTES = 1 << 20;

  private CredentialPlugin() {}

  /** The status of its ExecCredential. What it has to tell the user goes to standard error. */
  static JsonNode run(Kubeconfig config) {
    Kubeconfig.Entry user = config.user();
    JsonNode exec = user.node().path("exec");
    String program = Json.text(exec, "command");
    List<String> command = new ArrayList<>(Json.strings(exec.path("args")));
    command.add(
        0, program.contains("/") ? user.file().resolveSibling(program).toString() : program);
    boolean interactive =
        Boolean.getBoolean("podwright.interactive")
            && !Json.text(exec, "interactiveMode").equals("Never");
    var builder =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .redirectInput(
                interactive ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
    exec.path("env")
        .forEach(
            entry ->
                builder.environment().put(Json.text(entry, "name"), Json.text(entry, "value")));
    builder
        .environment()
        .put("KUBERNETES_EXEC_INFO", request(config, exec, interactive).toString());
    try {
      Process process = builder.start();
      try {
        process.getOutputStream().close();
        var unused =
            process
                .onExit()
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(late -> process.destroyForcibly());
        String output = new String(process.getInputStream().readNBytes(MAX_OUTPUT_BYTES), UTF_8);
        JsonNode status = Json.objectOrEmpty(output).path("status");
        if (process.onExit().join().exitValue() != 0
            || !(status.has("token") || status.has("clientCertificateData"))) {
          throw user.fault(
              "exec",
              Text.quote(program)
                  + " gave no credential. Run `kubectl get pods` without the proxy to see why.");
        }
        return status;
      } finally {
        process.destroy();
      }
    } catch (IOException e) {
      throw user.fault(
          "exec.command",
          Text.quote(program)
              + " cannot be run. Install it, or put it on your PATH. "
              + Text.printable(Json.text(exec, "installHint")));
    }
  }

  private static ObjectNode request(Kubeconfig config, JsonNode exec, boolean interactive) {
    ObjectNode request =
        Json.object()
            .put("apiVersion", Json.text(exec, "apiVersion"))
            .put("kind", "ExecCredential");
    ObjectNode spec = request.putObject("spec").put("interactive", interactive);
    if (exec.path("provideClusterInfo").booleanValue(false)) {
      JsonNode cluster = config.cluster().node();
      ObjectNode told =
          ((ObjectNode) cluster)
              .deepCopy()
              .retain("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url")
              .put(
                  "certificate-authority-data",
                  Secrets.encode(config.cluster().content("certificate-authority")));
      JsonNode extension =
          Edits.named(cluster.path("extensions"), "client.authentication.k8s.io/exec")
              .path("extension");
      if (extension.isObject()) {
        told.set("config", extension);
      }
      spec.set("cluster", told);
    }
    return request;
  }
}
