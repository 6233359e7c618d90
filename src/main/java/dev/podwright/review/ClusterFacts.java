package dev.podwright.review;

import dev.podwright.engine.Answer;
import dev.podwright.engine.Question;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import tools.jackson.databind.JsonNode;

/** Answers the engine's questions about the cluster's objects. Its futures never fail. */
public interface ClusterFacts {
  ClusterFacts NONE = new ManifestFacts(List.of(), "");

  CompletableFuture<Answer<Map<String, String>>> labels(String namespace);

  CompletableFuture<Answer<JsonNode>> object(Question.StoredObject question);

  CompletableFuture<Answer<List<JsonNode>>> objects(Question.StoredObjects question);
}
