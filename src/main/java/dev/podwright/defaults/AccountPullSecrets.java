package dev.podwright.defaults;

import dev.podwright.base.json.Json;
import dev.podwright.base.json.JsonSize;
import dev.podwright.engine.Answer;
import dev.podwright.engine.Finding;
import dev.podwright.engine.PodReview;
import dev.podwright.engine.PullAccess;
import dev.podwright.workload.PodTemplate;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The API server gives a pod its ServiceAccount's pull secrets only while it has none. So a default
 * that adds one must bring those along.
 */
record AccountPullSecrets(PodReview review) {
  private static final String FIELD = "imagePullSecrets";
  private static final int MAX_SECRETS = 64;

  /**
   * Puts them before the secrets of a pod whose secrets all come from defaults, and notes them in
   * the record.
   *
   * @param earlier stands in when the account cannot be read
   */
  void addTo(PodTemplate pod, DefaultsRecord added, DefaultsRecord earlier) {
    JsonNode defaults = added.partialPod().path("spec").path(FIELD);
    if (defaults.isEmpty()
        || defaults.size() != pod.spec().path(FIELD).size()
        || review.submission().kind().isTrainingRuntime()) {
      return;
    }
    Answer<JsonNode> answer = review.lookUp(PullAccess.SERVICE_ACCOUNTS, pod.serviceAccount());
    JsonNode inherited =
        answer instanceof Answer.Missing
            ? MissingNode.getInstance()
            : answer.found().orElse(earlier.partialPod().path("spec")).path(FIELD);
    List<ObjectNode> all =
        Stream.concat(inherited.valueStream().limit(MAX_SECRETS), defaults.valueStream())
            .map(secret -> Json.text(secret, "name"))
            .filter(name -> !name.isEmpty())
            .distinct()
            .map(name -> Json.object().put("name", name))
            .toList();
    review.budget().add(JsonSize.of(pod.spec().putArray(FIELD).addAll(all)));
    added.partialPod().withObject("/spec").set(FIELD, pod.spec().get(FIELD).deepCopy());
    if (answer instanceof Answer.Failed && !review.submission().kind().isPod()) {
      review.report(
          Finding.warning(Finding.Reason.LOOKUP_FAILED, Finding.BUILT_IN)
              .at(pod.prefix() + "spec.serviceAccountName", pod.serviceAccount())
              .saying(
                  "could not be read, so its pull secrets are not added beside the platform's",
                  "List them under imagePullSecrets."));
    }
  }
}
