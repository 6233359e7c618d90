package dev.podwright.nodehealth.policy;

import static java.util.Objects.requireNonNullElse;

import dev.podwright.api.NodeHealthPolicy;
import dev.podwright.api.NodeHealthPolicySpec;
import dev.podwright.base.json.Json;
import dev.podwright.base.text.Globs;
import dev.podwright.base.text.Problem;
import dev.podwright.base.text.Text;
import dev.podwright.policy.FieldChecks;
import dev.podwright.policy.PartialPodValidator;
import dev.podwright.policy.Policy;
import dev.podwright.policy.PolicyType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A NodeHealthPolicy, ready to apply. */
public record CompiledNodeHealthPolicy(
    @Override Header header,
    NodeHealthPolicySpec spec,
    List<Pattern> kernelPatterns,
    List<Pattern> logPatterns,
    Optional<Check> check)
    implements Policy {
  public static final PolicyType<NodeHealthPolicySpec> TYPE =
      PolicyType.of(
          NodeHealthPolicy.class,
          "nodehealthpolicies",
          NodeHealthPolicySpec.class,
          draft -> Optional.of(compile(draft.header(), draft.spec(), draft.problems())),
          PolicyType.Trait.HAS_CONTROLLER,
          PolicyType.Trait.ABOUT_NODES);

  /** Patterns see no more of a line, which bounds the time that they take. */
  private static final int MAX_LINE_BYTES = 1024;

  private static final Duration TEN_MINUTES = Duration.ofMinutes(10);

  /** The test of a node. */
  public record Check(ObjectNode template, Duration timeout, Duration retryInterval) {}

  public boolean covers(Map<String, String> nodeLabels) {
    return spec.nodeSelector() == null
        || nodeLabels.entrySet().containsAll(spec.nodeSelector().entrySet());
  }

  public int maxTaintedNodes() {
    return requireNonNullElse(spec.maxTaintedNodes(), 1);
  }

  /** Names the fault that a line of the kernel's log shows, if any. */
  public Optional<String> faultInKernelLine(String line) {
    String start = Text.cut(line, MAX_LINE_BYTES);
    Optional<GpuError> error = GpuError.ofKernelLine(start);
    return error.filter(this::isIgnored).isPresent()
        ? Optional.empty()
        : error
            .filter(this::taints)
            .map(GpuError::name)
            .or(() -> firstMatch(kernelPatterns, start));
  }

  public boolean isFaultCondition(String type, String message) {
    return spec.problemDetector() != null
        && lists(spec.problemDetector().conditions(), type)
        && isFaultMessage(message);
  }

  public boolean isFaultEvent(String reason, String message) {
    return spec.problemDetector() != null
        && lists(spec.problemDetector().eventReasons(), reason)
        && isFaultMessage(message);
  }

  public boolean readsLogsIn(String namespace) {
    return spec.podLogs() != null && Globs.anyMatches(spec.podLogs().namespaces(), namespace);
  }

  /** Names the pattern that a pod's log matches. The log's own words may be secret. */
  public Optional<String> suspicionInLog(String log) {
    return log.lines()
        .flatMap(line -> firstMatch(logPatterns, Text.cut(line, MAX_LINE_BYTES)).stream())
        .findFirst();
  }

  private boolean isFaultMessage(String message) {
    return GpuError.quotedIn(message).map(error -> !isIgnored(error) && taints(error)).orElse(true);
  }

  private boolean isIgnored(GpuError error) {
    return lists(codesFor(error).ignore(), error.code());
  }

  private boolean taints(GpuError error) {
    return error.isHardwareFault() || lists(codesFor(error).taint(), error.code());
  }

  private NodeHealthPolicySpec.Codes codesFor(GpuError error) {
    return requireNonNullElse(
        error.kind() == GpuError.Kind.Xid ? spec.xid() : spec.sxid(),
        new NodeHealthPolicySpec.Codes(null, null));
  }

  private static <T> boolean lists(@Nullable List<T> items, T item) {
    return items != null && items.contains(item);
  }

  private static Optional<String> firstMatch(List<Pattern> patterns, String line) {
    return patterns.stream()
        .filter(pattern -> pattern.matcher(line).find())
        .findFirst()
        .map(pattern -> "pattern " + Text.quote(pattern.pattern()));
  }

  private static CompiledNodeHealthPolicy compile(
      Header header, NodeHealthPolicySpec spec, List<Problem> problems) {
    FieldChecks.checkLabels(spec.nodeSelector(), "spec.nodeSelector", problems);
    checkCodes(spec.xid(), "spec.xid", problems);
    checkCodes(spec.sxid(), "spec.sxid", problems);
    if (spec.problemDetector() != null && lists(spec.problemDetector().conditions(), "Ready")) {
      problems.add(
          new Problem(
              "spec.problemDetector.conditions",
              "holds Ready, which is True on a healthy node. Remove it."));
    }
    List<Pattern> logPatterns = List.of();
    if (spec.podLogs() != null) {
      FieldChecks.names(
          spec.podLogs().namespaces(),
          "spec.podLogs.namespaces",
          FieldChecks.Name.LABEL_GLOB,
          problems);
      logPatterns = patterns(spec.podLogs().patterns(), "spec.podLogs.patterns", problems);
      if (spec.check() == null) {
        problems.add(
            new Problem(
                "spec.podLogs", "can only start a check, and there is none. Add spec.check."));
      }
    }
    return new CompiledNodeHealthPolicy(
        header,
        spec,
        patterns(spec.kernelPatterns(), "spec.kernelPatterns", problems),
        logPatterns,
        Optional.ofNullable(spec.check()).map(check -> compileCheck(check, problems)));
  }

  private static void checkCodes(
      NodeHealthPolicySpec.@Nullable Codes codes, String field, List<Problem> problems) {
    if (codes != null && codes.taint() != null) {
      codes.taint().stream()
          .filter(code -> lists(codes.ignore(), code))
          .forEach(
              code ->
                  problems.add(
                      new Problem(
                          field + ".ignore",
                          "holds " + code + ", and so does taint. Keep it in one.")));
    }
  }

  private static List<Pattern> patterns(
      @Nullable List<String> texts, String field, List<Problem> problems) {
    return FieldChecks.each(
        texts,
        field,
        (text, at) -> {
          try {
            Pattern pattern = Pattern.compile(text);
            if (pattern.matcher("").find()) {
              problems.add(
                  new Problem(
                      at,
                      Text.quote(text)
                          + " matches even an empty line. Write words that only a fault's line has."));
            }
            return Optional.of(pattern);
          } catch (PatternSyntaxException e) {
            problems.add(
                new Problem(
                    at,
                    Text.quote(text)
                        + " is not a regular expression: "
                        + Text.printable(e.getDescription())
                        + ". Put \\ before a character that stands for itself."));
            return Optional.empty();
          }
        });
  }

  private static Check compileCheck(NodeHealthPolicySpec.Check check, List<Problem> problems) {
    int known = problems.size();
    PartialPodValidator.check(check.template(), "spec.check.template", problems);
    JsonNode containers = check.template().path("spec").path("containers");
    if (problems.size() == known && containers.isEmpty()) {
      problems.add(
          new Problem(
              "spec.check.template.spec.containers",
              "is required. Add the container that tests the node."));
    }
    for (int i = 0; problems.size() == known && i < containers.size(); i++) {
      FieldChecks.image(
          Json.text(containers.path(i), "image"),
          "spec.check.template.spec.containers[" + i + "].image",
          problems);
    }
    return new Check(
        check.template(),
        FieldChecks.duration(check.timeout(), TEN_MINUTES, "spec.check.timeout", problems),
        FieldChecks.duration(
            check.retryInterval(), TEN_MINUTES, "spec.check.retryInterval", problems));
  }
}
