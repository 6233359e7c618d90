package dev.podwright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.app.Bundled;
import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** It runs Maven in the checkout, as the testbed's deployment does. */
@Isolated
class ReleaseIT {
  @Test
  void theArchiveRunsOutsideTheCheckoutWithoutMaven(@TempDir Path folder) {
    var release = new ProcessBuilder("./release");
    release
        .environment()
        .merge(
            "PATH",
            Path.of(Needs.program("helm")).getParent().toString(),
            (path, tools) -> path + ":" + tools);
    String name = "podwright-" + Bundled.version();
    assertThat(Shell.run(release, "").ok()).contains(name + ".tgz");
    Shell.run("tar", "-xf", "target/release/" + name + ".tar.gz", "-C", folder.toString()).ok();
    Function<String, Shell.Result> run =
        command ->
            Shell.run(
                new ProcessBuilder(
                        "bash", "-c", "mvn() { exit 9; }; export -f mvn; " + name + "/" + command)
                    .directory(folder.toFile()),
                "");
    assertThat(run.apply("podwright --version").ok()).isEqualTo(name.replaceFirst("-", " ") + "\n");
    assertThat(run.apply("podwright demo").ok()).contains("Admitted", "Denied");
    assertThat(
            run.apply("kubectl-podwright check -p */policies/starter -f */policies/examples").out())
        .contains("hello: admitted with changes", "forbidden: denied");
    assertThat(folder.resolve(name + "/notices/THIRD-PARTY.txt"))
        .content()
        .contains("vertx-core", "bcprov")
        .doesNotContain("Unknown license", "junit");
  }
}
