package dev.podwright.engine;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the findings of one run of the engine, each once. */
final class Findings {
  /**
   * Past this many at one level, only a policy's first finding is kept. No answer or record lists
   * as many.
   */
  private static final int MAX_AT_ONE_LEVEL = 1000;

  private final Map<Finding.Level, Integer> counts = new EnumMap<>(Finding.Level.class);
  private final Set<List<Object>> policiesAtLevels = new HashSet<>();
  private final Set<Finding> findings = new LinkedHashSet<>();
  private final Map<String, String> renamedFields = new HashMap<>();

  void add(Finding finding) {
    boolean isFirst = policiesAtLevels.add(finding.kind());
    if ((isFirst || counts.getOrDefault(finding.level(), 0) < MAX_AT_ONE_LEVEL)
        && findings.add(finding)) {
      counts.merge(finding.level(), 1, Integer::sum);
    }
  }

  boolean hasDenial() {
    return counts.containsKey(Finding.Level.DENY);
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
    String field = finding.field();
    for (int end = field.length(); end > 0; end = field.lastIndexOf('.', end - 1)) {
      String shown = renamedFields.get(field.substring(0, end));
      if (shown != null) {
        return finding.withField(shown + field.substring(end));
      }
    }
    return finding;
  }
}
