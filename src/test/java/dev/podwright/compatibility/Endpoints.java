package dev.podwright.compatibility;

import dev.podwright.support.WebhookClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** What a program's webhook and proxy serve. */
record Endpoints(List<String> routes, List<String> metrics) {
  private static final String JOBS = "/apis/batch/v1/namespaces/%s/jobs";

  static Endpoints of(Program program, Release release, Path folder) throws IOException {
    var found = new Endpoints(new ArrayList<>(), new ArrayList<>());
    try (var loopback = new Loopback(program, release, folder)) {
      Server webhook = loopback.webhook();
      Server proxy = loopback.proxy();
      ObjectNode forbidden = Release.read(release.input("forbidden-job.yaml"));
      ObjectNode excepted = Release.read(release.input("excepted-job.yaml"));

      WebhookClient client = loopback.client(webhook);
      for (String path : List.of("/annotate", "/mutate", "/validate")) {
        HttpResponse<String> answer =
            client.post(path, WebhookClient.review(forbidden).toString()).join();
        found.routes.add(
            "webhook POST %s %d%s%s"
                .formatted(
                    path,
                    answer.statusCode(),
                    answer.body().contains("\"allowed\":false") ? " denies" : "",
                    answer.body().contains("\"patch\":") ? " patches" : ""));
      }
      found.routes.add("proxy GET /version " + loopback.status(proxy, "GET", "/version", ""));
      for (ObjectNode job : List.of(forbidden, excepted)) {
        String path = JOBS.formatted(job.at("/metadata/namespace").asString());
        found.routes.add(
            "proxy POST " + path + " " + loopback.status(proxy, "POST", path, job.toString()));
      }
      found.addHealthPort("webhook", webhook);
      found.addHealthPort("proxy", proxy);
    }
    return found;
  }

  private void addHealthPort(String name, Server server) {
    for (String path : List.of("/healthz", "/readyz", "/metrics")) {
      routes.add(name + " GET " + path + " " + server.health(path).statusCode());
    }
    server.metrics().forEach(metric -> metrics.add(name + " " + metric));
  }
}
