package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class TaskPageTest {
  private static void run(String page) {
    TasksWithoutClusterIT.run(TaskPage.parse(Path.of("page.md"), page));
  }

  @Test
  void everyTaskOpensWithWhatTheReaderWantsAndABlockToPaste() throws IOException {
    for (TaskPage page : TaskPage.all()) {
      if (page.file().startsWith("docs")) {
        assertThat(Files.readString(page.file()).split("\n## ", 2)[0])
            .as(page.file().toString())
            .containsPattern("\\A# .+\n\nYou want ")
            .contains("\n```sh");
      }
    }
  }

  /** Raise this number only for a block that cannot run on the testbed. */
  @Test
  void fewBlocksAreNotRun() {
    assertThat(TaskPage.all().stream().mapToInt(TaskPage::blocksNotRun).sum()).isEqualTo(5);
  }

  @Test
  void blocksShareOneShellAndMayLeaveOutLines() {
    run("```sh\nx=one\n```\n```sh\necho $x two; echo 3; echo 4\n```\n```text\none ...\n4\n```\n");
  }

  @Test
  void aLineThatIsMissingOrOutOfOrderFailsThePage() {
    assertThatThrownBy(() -> run("```sh\necho a; echo b\n```\n```text\nb\na\n```\n"))
        .hasMessageStartingWith("This line is missing, or out of order:\na\n");
  }

  @Test
  void aCommandThatFailsFailsThePage() {
    assertThatThrownBy(() -> run("```sh\nfalse\necho a\n```\n"))
        .hasMessageStartingWith("A block failed in page.md");
  }

  @Test
  void aBlockThatShouldFailMust() {
    run("```sh fails\nfalse\n```\n");
    assertThatThrownBy(() -> run("```sh fails\ntrue\n```\n"))
        .hasMessageContaining("The block should have failed.");
  }

  @Test
  void aBlockThatUsesAClusterMustSaySo() {
    assertThatThrownBy(() -> run("```sh\nkubectl get pods\n```\n"))
        .hasMessageContaining("Mark this block as ```sh cluster");
  }
}
