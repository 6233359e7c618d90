package dev.podwright.policy;

import dev.podwright.api.Match;
import dev.podwright.api.Mode;
import dev.podwright.base.json.Json;
import dev.podwright.base.validation.RecordValidator;
import dev.podwright.k8s.Meta;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Makes what can be enforced of a policy that does not compile. Every doubt is resolved towards
 * refusing more.
 */
record ReadablePart<S>(PolicyCompiler compiler, PolicyType<S> type, JsonNode object) {
  Optional<Policy> compile() {
    JsonNode spec = object.path("spec");
    return type.restrictions()
        .filter(restrictions -> restrictions.arePresentIn(spec))
        .map(
            restrictions -> {
              Policy.Header header = header(spec);
              return restrictions
                  .readablePart(spec, part -> compileOwnFields(header, part).isPresent())
                  .flatMap(part -> compileOwnFields(header, part))
                  .orElseGet(() -> new UnreadablePolicy(header));
            });
  }

  private Optional<Policy> compileOwnFields(Policy.Header header, ObjectNode fields) {
    var checks = new FieldChecks();
    JsonNode document = Json.object().set("spec", fields);
    return RecordValidator.read(fields, type.specType(), "spec", checks.problems())
        .map(spec -> new PolicyDraft<>(header, spec, document, compiler, checks))
        .<Policy>flatMap(type.compiler()::compile)
        .filter(policy -> checks.problems().isEmpty());
  }

  /**
   * If part of {@code match} is unreadable, the policy applies to more pods, never to fewer. So an
   * unreadable condition is left out, and an unreadable {@code exclude} excludes nothing.
   */
  private Policy.Header header(JsonNode spec) {
    ObjectNode match = Json.object();
    spec.path("match").properties().stream()
        .filter(
            condition ->
                read(Json.object().set(condition.getKey(), condition.getValue())).isPresent())
        .forEach(condition -> match.set(condition.getKey(), condition.getValue()));
    Optional<Match> exclude =
        read(spec.path("exclude"))
            .filter(found -> !PolicyCompiler.isEmptyList(spec.at("/exclude/namespaces")));
    Mode mode =
        Stream.of(Mode.values())
            .filter(known -> known.name().equals(Json.text(spec, "mode")))
            .findFirst()
            .orElse(Mode.Enforce);
    return new Policy.Header(
        type,
        "",
        Meta.name(object),
        compiler.modeOf(mode),
        spec.path("priority").intValue(0),
        new PodSelector(read(match).orElse(null), exclude.orElse(null)),
        PolicyCompiler.oneLine(Json.text(spec, "message")));
  }

  /** A pod can avoid a nodeSelector, so a policy that restricts takes none. */
  private static Optional<Match> read(JsonNode node) {
    var checks = new FieldChecks();
    Optional<Match> match = RecordValidator.read(node, Match.class, "", checks.problems());
    match.ifPresent(found -> checks.checkMatch(found, ""));
    return match.filter(found -> checks.problems().isEmpty() && found.nodeSelector() == null);
  }
}
