package dev.podwright.files;

import static java.util.stream.Collectors.joining;

import dev.podwright.base.json.Json;
import dev.podwright.base.text.BadInputException;
import dev.podwright.base.text.Problem;
import dev.podwright.base.yaml.Document;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.k8s.Resource;
import dev.podwright.policy.Policies;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyCompiler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Reads policies from files. One mistake anywhere refuses the whole set. */
public final class PolicyFiles {
  /** The kind of the documents that {@code podwright test} runs. */
  public static final String TEST_KIND = "PolicyTest";

  private static final int MAX_REPORTED = 50;

  private PolicyFiles() {}

  /** Other Kubernetes objects, and kustomization files, may lie among the policies. */
  public static Policies load(List<SourceFile> sources, PolicyCompiler compiler) {
    List<Policy> policies = new ArrayList<>();
    Map<String, String> definedAt = new HashMap<>();
    List<String> mistakes = new ArrayList<>();
    for (SourceFile source : sources) {
      try {
        for (Document document :
            source.isKustomization() ? List.<Document>of() : source.objects()) {
          if (isMeantAsPolicy(document.requireObject(), compiler)) {
            PolicyCompiler.Result result = compiler.compile(document.root());
            List<Problem> problems = new ArrayList<>(result.problems());
            problems.addAll(document.repetitions());
            result
                .policy()
                .ifPresent(
                    policy -> {
                      policies.add(policy);
                      String earlier =
                          definedAt.putIfAbsent(policy.id(), document.locate("metadata.name"));
                      if (earlier != null) {
                        problems.add(
                            new Problem(
                                "metadata.name",
                                policy.id()
                                    + " is also defined at "
                                    + earlier
                                    + ". Rename or remove one."));
                      }
                    });
            problems.forEach(problem -> mistakes.add(document.describe(problem)));
          }
        }
      } catch (BadInputException e) {
        mistakes.add(String.valueOf(e.getMessage()));
      }
    }
    if (!mistakes.isEmpty()) {
      String more =
          mistakes.size() > MAX_REPORTED
              ? "\nand " + (mistakes.size() - MAX_REPORTED) + " more"
              : "";
      throw new BadInputException(
          mistakes.stream().limit(MAX_REPORTED).collect(joining("\n")) + more);
    }
    return Policies.of(policies);
  }

  /**
   * Either the apiVersion or the kind is enough, so that a typo in the other is reported and the
   * policy is not silently skipped.
   */
  private static boolean isMeantAsPolicy(JsonNode object, PolicyCompiler compiler) {
    return (Json.text(object, "apiVersion").toLowerCase(Locale.ROOT).contains("podwright")
            && !Resource.SOURCE_BUNDLES.describes(object)
            && !Json.text(object, "kind").equals(TEST_KIND))
        || compiler.type(Json.text(object, "kind")).isPresent();
  }
}
