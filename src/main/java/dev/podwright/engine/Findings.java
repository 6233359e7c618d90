package dev.podwright.engine;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the findings of one run of the engine, each once. */
final class Findings {
  private final Set<Finding> findings = new LinkedHashSet<>();
  private final Map<String, String> renamedFields = new HashMap<>();
  private boolean hasDenial;

  void add(Finding finding) {
    findings.add(finding);
    hasDenial |= finding.level() == Finding.Level.DENY;
  }

  boolean hasDenial() {
    return hasDenial;
  }

  /** Findings about a field, or about a part of it, will name {@code shown} in its place. */
  void renameField(String field, String shown) {
    renamedFields.put(field, shown);
  }

  /** With the fields' paths as they are in the templates. */
  List<Finding> asReported() {
    return List.copyOf(findings);
  }

  /** With the fields' paths as the submitter knows them. */
  List<Finding> asShown() {
    return renamedFields.isEmpty()
        ? asReported()
        : findings.stream().map(this::renamed).distinct().toList();
  }

  private Finding renamed(Finding finding) {
    return renamedFields.entrySet().stream()
        .filter(entry -> (finding.field() + ".").startsWith(entry.getKey() + "."))
        .findFirst()
        .map(
            entry ->
                finding.withField(
                    entry.getValue() + finding.field().substring(entry.getKey().length())))
        .orElse(finding);
  }
}
