package dev.podwright.compatibility;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that a program offers to its users, as named lists. One reading serves releases and checks.
 */
final class Surface {
  private Surface() {}

  static Map<String, List<String>> of(Program program, Release release, Path scratch)
      throws IOException {
    Endpoints endpoints = Endpoints.of(program, release, scratch);
    return new TreeMap<>(
        Map.of(
            "commands", Commands.accepted(program),
            "exit-codes", Commands.exitCodes(program, release),
            "routes", endpoints.routes(),
            "metrics", endpoints.metrics(),
            "crds", Schemas.crds(program),
            "chart-values", Schemas.chartValues(program),
            "annotations-and-labels", CompiledCode.keys(program),
            "main-classes", CompiledCode.mainClasses(program)));
  }
}
