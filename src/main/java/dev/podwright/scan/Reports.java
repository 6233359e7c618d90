package dev.podwright.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.Meta;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Cluster;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds the {@code openreports.io} Reports: one for each top-level workload that has findings. */
final class Reports {
  static final Resource RESOURCE = new Resource("openreports.io/v1alpha1", "Report", "reports");
  static final String SELECTOR = "app.kubernetes.io/managed-by=podwright";
  private static final int MAX_RESULTS = 20;
  private static final int MAX_MESSAGE_BYTES = 2048;

  private static final ObjectWriter SORTED =
      Json.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  private Reports() {}

  /** It holds no time, so that an unchanged finding is an unchanged Report. */
  static ObjectNode of(ClusterScan.Subject subject) {
    Owner workload = subject.workload();
    ObjectNode reference =
        Json.object()
            .put("apiVersion", workload.apiVersion())
            .put("kind", workload.kind())
            .put("name", workload.name())
            .put("uid", workload.uid());
    ObjectNode report = RESOURCE.newObject().put("source", "podwright");
    // A pod can claim any text as its owner's UID.
    ObjectNode metadata =
        report
            .putObject("metadata")
            .put("namespace", subject.namespace())
            .put("name", "podwright-" + UUID.nameUUIDFromBytes(workload.uid().getBytes(UTF_8)));
    metadata.putObject("labels").put("app.kubernetes.io/managed-by", "podwright");
    metadata.putArray("ownerReferences").add(reference.deepCopy());
    report.set("scope", reference.put("namespace", subject.namespace()));
    ObjectNode summary =
        report
            .putObject("summary")
            .put("pass", 0)
            .put("fail", 0)
            .put("warn", 0)
            .put("error", 0)
            .put("skip", 0);
    ArrayNode results = report.putArray("results");
    subject.findings().stream()
        .sorted(Comparator.comparing(Finding::level).thenComparing(Finding::policy))
        .collect(Collectors.groupingBy(Finding::policy, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (policy, findings) -> {
              String result =
                  switch (findings.get(0).level()) {
                    case DENY -> "fail";
                    case EXCEPTED -> "skip";
                    default -> "warn";
                  };
              summary.put(result, summary.path(result).intValue() + 1);
              if (results.size() < MAX_RESULTS) {
                results
                    .addObject()
                    .put("policy", policy)
                    .put("result", result)
                    .put("source", "podwright")
                    .put("scored", true)
                    .put(
                        "message",
                        Text.cut(
                            findings.stream()
                                .map(finding -> finding.aboutStoredWorkload().detail())
                                .collect(joining(" ")),
                            MAX_MESSAGE_BYTES));
              }
            });
    return report;
  }

  /** All that is kept of a Report between reading it and writing it. {@code content} is a hash. */
  record Stored(String namespace, String name, String uid, UUID content) {
    static Stored of(JsonNode report) {
      String content =
          Stream.of("scope", "summary", "results")
              .map(field -> SORTED.writeValueAsString(report.path(field)))
              .collect(joining());
      return new Stored(
          Meta.namespace(report),
          Meta.name(report),
          Meta.uid(report),
          UUID.nameUUIDFromBytes(content.getBytes(UTF_8)));
    }

    String path() {
      return Cluster.path(RESOURCE, namespace, name);
    }

    JsonNode metadataOnly() {
      ObjectNode report = Json.object();
      report.putObject("metadata").put("namespace", namespace).put("name", name).put("uid", uid);
      return report;
    }
  }
}
