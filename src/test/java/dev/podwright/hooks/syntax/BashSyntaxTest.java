package dev.podwright.hooks.syntax;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.support.Needs;
import dev.podwright.support.Shell;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BashSyntaxTest {
  @TempDir Path folder;

  @Test
  void findsSyntaxErrorsAndRunsNothing() {
    Needs.require(
        Shell.run("/bin/bash", "-c", "((BASH_VERSINFO[0] >= 5))").status() == 0,
        "the syntax check of hooks, which needs bash 5");
    var syntax = new BashSyntax();
    assertThat(syntax.firstError("echo one\nif true; then\nfi"))
        .contains("its line 3: syntax error near unexpected token `fi'");
    assertThat(syntax.firstError("shopt -s extglob\nls !(x)\necho $(touch " + folder + "/ran)"))
        .isEmpty();
    assertThat(folder).isEmptyDirectory();
  }
}
