package dev.podwright.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.Text;
import dev.podwright.engine.Finding;
import dev.podwright.k8s.ObjectRef;
import dev.podwright.k8s.Owner;
import dev.podwright.k8s.Resource;
import dev.podwright.k8s.client.Scope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Works out the {@code openreports.io} Reports: one for each top-level workload that breaks a
 * policy. It writes nothing.
 */
final class Reports {
  static final Resource RESOURCE = new Resource("openreports.io/v1alpha1", "Report", "reports");
  static final Scope OWN = Scope.all(RESOURCE).labelled("app.kubernetes.io/managed-by=podwright");
  private static final int MAX_RESULTS = 20;
  private static final int MAX_MESSAGE_BYTES = 2048;

  private static final ObjectWriter SORTED =
      Json.MAPPER.writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  /** It holds no Report, since a cluster may need thousands at once. */
  record Changes(
      List<ClusterScan.Subject> create, List<ClusterScan.Subject> update, List<ObjectRef> delete) {}

  private Reports() {}

  /** The writes that make the stored Reports say what a scan has found. */
  static Changes changes(List<ClusterScan.Subject> subjects, List<Stored> reports) {
    Map<String, Stored> byName = new LinkedHashMap<>();
    reports.forEach(report -> byName.put(report.ref().toString(), report));
    List<ClusterScan.Subject> create = new ArrayList<>();
    List<ClusterScan.Subject> update = new ArrayList<>();
    for (ClusterScan.Subject subject : subjects) {
      if (subject.findings().stream().anyMatch(ScanCounts::isViolation)) {
        Stored wanted = Stored.of(of(subject));
        Stored earlier = byName.remove(wanted.ref().toString());
        if (earlier == null) {
          create.add(subject);
        } else if (!earlier.content().equals(wanted.content())) {
          update.add(subject);
        }
      }
    }
    return new Changes(create, update, byName.values().stream().map(Stored::ref).toList());
  }

  /** It holds no time, so that an unchanged finding is an unchanged Report. */
  static ObjectNode of(ClusterScan.Subject subject) {
    Owner workload = subject.workload();

    ObjectNode report = RESOURCE.newObject().put("source", "podwright");
    // A pod can claim any text as its owner's UID.
    ObjectNode metadata =
        report
            .putObject("metadata")
            .put("namespace", subject.namespace())
            .put("name", "podwright-" + UUID.nameUUIDFromBytes(workload.uid().getBytes(UTF_8)));
    metadata.putObject("labels").put("app.kubernetes.io/managed-by", "podwright");
    metadata.putArray("ownerReferences").add(workload.toJson());
    report.set("scope", workload.toJson().put("namespace", subject.namespace()));
    ObjectNode summary = report.putObject("summary");
    List.of("pass", "fail", "warn", "error", "skip").forEach(result -> summary.put(result, 0));
    ArrayNode results = report.putArray("results");
    subject.findings().stream()
        .filter(ScanCounts::isViolation)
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
  record Stored(ObjectRef ref, UUID content) {
    static Stored of(JsonNode report) {
      String content =
          Stream.of("scope", "summary", "results")
              .map(field -> SORTED.writeValueAsString(report.path(field)))
              .collect(joining());
      return new Stored(ObjectRef.of(report), UUID.nameUUIDFromBytes(content.getBytes(UTF_8)));
    }
  }
}
