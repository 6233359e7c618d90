package dev.podwright.project;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.podwright.base.yaml.SourceFile;
import dev.podwright.base.yaml.YamlWriter;
import dev.podwright.support.Generated;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The plain manifests in webhook/ and certs/ are the chart, rendered. */
class RenderedFilesTest {
  private static final Path CHART = Path.of("charts/podwright");
  private static final Path MANIFESTS = Path.of("webhook/manifests.yaml");
  private static final Path CERTIFICATES = Path.of("certs/cert-manager.yaml");

  @Test
  void manifestsAreCurrent() throws Exception {
    Generated.assertCurrent(MANIFESTS, render("--include-crds"));
  }

  @Test
  void certificatesAreCurrent() throws Exception {
    Generated.assertCurrent(
        CERTIFICATES,
        render("--set=certManager.enabled=true", "--show-only=templates/cert-manager.yaml"));
  }

  /** Catches a stale file on a machine without helm, too. */
  @Test
  void bothWereRenderedFromThisChart() throws Exception {
    assumeTrue(!Generated.REGENERATE);
    for (Path file : List.of(MANIFESTS, CERTIFICATES)) {
      assertThat(Files.readString(file))
          .as("%s is stale. With helm installed, run: mvn test -Dregenerate", file)
          .startsWith(header());
    }
  }

  /** Written out again from its objects, since helm's releases differ in their white space. */
  private static String render(String... flags) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Needs.program("helm"),
                "template",
                "podwright",
                CHART.toString(),
                "--namespace=podwright-system",
                "--kube-version=1.34.0"));
    command.addAll(List.of(flags));
    return new SourceFile("helm", Shell.run(command.toArray(String[]::new)).ok())
        .objects().stream()
            .map(document -> "---\n" + YamlWriter.write(document.root()))
            .collect(joining("", header(), ""));
  }

  private static String header() throws Exception {
    MessageDigest digest = MessageDigest.getInstance("SHA-256");
    try (Stream<Path> files = Files.walk(CHART)) {
      for (Path file :
          files.filter(path -> path.toString().matches(".*\\.(yaml|tpl)")).sorted().toList()) {
        digest.update(Files.readAllBytes(file));
      }
    }
    return "# Rendered from charts/podwright by `mvn test -Dregenerate`. Do not edit.\n# chart-sha256: "
        + HexFormat.of().formatHex(digest.digest())
        + "\n";
  }
}
