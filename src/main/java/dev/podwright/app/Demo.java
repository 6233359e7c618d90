package dev.podwright.app;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.FailureException;
import dev.podwright.check.DiffPrinter;
import dev.podwright.console.Terminal;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import picocli.CommandLine.Help.Ansi.Style;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Starts the real webhook on loopback, and sends it two example Jobs as the API server would. */
public record Demo(Terminal terminal) {
  public void run() {
    Policies policies = Bundled.starterPolicies();
    Vertx vertx = Runtimes.vertx();
    try (var webhook =
        new LoopbackWebhook(vertx, policies, verdict -> {}, new SimpleMeterRegistry())) {
      terminal.print(
          "The webhook is serving %s with policies/starter: %s."
              .formatted(
                  webhook.url(), policies.all().stream().map(Policy::id).collect(joining(", "))));
      boolean asExpected =
          submit(webhook, Bundled.ADMITTED_EXAMPLE) && !submit(webhook, Bundled.DENIED_EXAMPLE);
      if (!asExpected) {
        throw new FailureException(
            "The examples did not get the verdicts that they are meant to show. Has policies/starter been edited?");
      }
      terminal.print("\nTry your own: ./podwright check -p policies/starter -f your-job.yaml");
    } finally {
      vertx.close().await();
    }
  }

  /** Returns whether the example was admitted. */
  private boolean submit(LoopbackWebhook webhook, String example) {
    terminal.print("\n" + terminal.paint(Style.bold, "Submitting " + example));
    ObjectNode submitted = Bundled.example(example);
    LoopbackWebhook.Result result = webhook.submit(submitted);
    JsonNode response = result.response();
    if (!response.path("allowed").booleanValue()) {
      terminal.print(
          terminal.paint(Style.fg_red, "Denied")
              + " ("
              + response.path("status").path("code")
              + "): "
              + Json.text(response, "status", "message"));
      return false;
    }
    terminal.print(terminal.paint(Style.fg_green, "Admitted") + ", with these changes:");
    DiffPrinter.print(terminal, submitted, result.object());
    return true;
  }
}
