package dev.podwright.app;

import static java.util.Objects.requireNonNull;

import dev.podwright.base.yaml.SourceFile;
import dev.podwright.catalog.Catalog;
import dev.podwright.files.PolicyFiles;
import dev.podwright.policy.Policies;
import dev.podwright.policy.ScriptSyntax;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Files that are built into the jar. */
public final class Bundled {
  public static final List<String> STARTER =
      List.of("policies/starter/mcr-only.yaml", "policies/starter/welcome-hook.yaml");
  public static final String ADMITTED_EXAMPLE = "policies/examples/hello-job.yaml";
  public static final String DENIED_EXAMPLE = "policies/examples/forbidden-job.yaml";

  private Bundled() {}

  public static String version() {
    return source("dev/podwright/cli/version.txt").text().strip();
  }

  public static Policies starterPolicies() {
    return PolicyFiles.load(
        STARTER.stream().map(Bundled::source).toList(),
        Catalog.STANDARD.compiler(ScriptSyntax.UNCHECKED));
  }

  public static ObjectNode example(String name) {
    return source(name).objects().get(0).requireObject();
  }

  private static SourceFile source(String name) {
    try (InputStream in = requireNonNull(Bundled.class.getResourceAsStream("/" + name), name)) {
      return SourceFile.read(name, in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
