package dev.podwright.check;

import dev.podwright.base.json.Edits;
import dev.podwright.base.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Takes what Kubernetes itself fills in out of a dry run's answer, so that a diff shows the rest.
 */
final class ServerDefaults {
  private static final Set<String> SET_BY_THE_SERVER =
      Set.of("status", "uid", "creationTimestamp", "generation", "managedFields", "selector");

  private static final JsonNode VALUES =
      Json.MAPPER.readTree(
          """
          {"dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler", "restartPolicy": "Always",
           "terminationGracePeriodSeconds": 30, "enableServiceLinks": true, "priority": 0,
           "preemptionPolicy": "PreemptLowerPriority", "serviceAccount": "default", "serviceAccountName": "default",
           "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
           "imagePullPolicy": "IfNotPresent", "protocol": "TCP", "defaultMode": 420,
           "completions": 1, "parallelism": 1, "backoffLimit": 6, "completionMode": "NonIndexed", "suspend": false,
           "manualSelector": false, "podReplacementPolicy": "TerminatingOrFailed",
           "replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600,
           "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "25%", "maxSurge": "25%"}},
           "concurrencyPolicy": "Allow", "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1}
          """);

  private static final Set<String> JOB_LABELS =
      Set.of(
          "controller-uid",
          "job-name",
          "batch.kubernetes.io/controller-uid",
          "batch.kubernetes.io/job-name");

  private ServerDefaults() {}

  /** Edits and returns {@code answer}. Its fields are then in the order of the submitted ones. */
  static ObjectNode leftOutOf(ObjectNode answer, JsonNode submitted) {
    ObjectNode metadata = Edits.objectAt(answer, "metadata");
    for (String field : List.of("name", "generateName", "namespace")) {
      var unused =
          submitted.path("metadata").has(field)
              ? metadata.set(field, submitted.path("metadata").get(field))
              : metadata.remove(field);
    }
    // A Job with no labels gets its template's.
    if (submitted.at("/metadata/labels").isEmpty()
        && metadata.path("labels").equals(answer.at("/spec/template/metadata/labels"))) {
      metadata.remove("labels");
    }
    prune(answer, submitted);
    return answer;
  }

  private static void prune(JsonNode node, JsonNode submitted) {
    if (node instanceof ArrayNode list) {
      list.removeIf(
          item -> isAddedByKubernetes(item) && submitted.valueStream().noneMatch(item::equals));
      for (int i = 0; i < list.size(); i++) {
        String name = Json.text(list.get(i), "name");
        prune(list.get(i), name.isEmpty() ? submitted.path(i) : Edits.named(submitted, name));
      }
    } else if (node instanceof ObjectNode map) {
      Map<String, JsonNode> fields = new LinkedHashMap<>();
      submitted.forEachEntry(
          (name, value) -> {
            // The server leaves out what is null, false or empty.
            if (map.has(name)
                || value.isNull()
                || (value.isContainer() ? value.isEmpty() : !value.booleanValue(true))) {
              fields.put(
                  name, map.has(name) && !SET_BY_THE_SERVER.contains(name) ? map.get(name) : value);
            }
          });
      map.forEachEntry(fields::putIfAbsent);
      map.removeAll();
      fields.forEach(
          (name, value) -> {
            if (!value.equals(submitted.path(name))) {
              prune(value, submitted.path(name));
            }
            if (submitted.has(name) || !isDefault(name, value)) {
              map.set(name, value);
            }
          });
    }
  }

  private static boolean isDefault(String field, JsonNode value) {
    return SET_BY_THE_SERVER.contains(field)
        || JOB_LABELS.contains(field)
        || value.equals(VALUES.path(field))
        || (value.isContainer() && value.isEmpty() && !field.equals("emptyDir"));
  }

  /** The token's volume and mounts, and the tolerations that every pod gets. */
  private static boolean isAddedByKubernetes(JsonNode item) {
    return Json.text(item, "name").startsWith("kube-api-access-")
        || (Json.text(item, "key").startsWith("node.kubernetes.io/")
            && item.path("tolerationSeconds").intValue(0) == 300);
  }
}
