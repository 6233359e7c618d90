package dev.podwright.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The packaged proxy in personal mode. Its output is kept in {@code folder}. */
public record RunningProxy(Process process, Path folder, Path kubeconfig) implements AutoCloseable {
  public static RunningProxy start(Path folder, List<String> flags) throws IOException {
    Files.createDirectories(folder);
    var builder =
        new ProcessBuilder(
            Stream.concat(Stream.of("./podwright", "proxy"), flags.stream()).toList());
    builder.environment().put("JDK_JAVA_OPTIONS", QuickJvm.options());
    Process process =
        builder
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile())
            .start();
    String first =
        await()
            .atMost(Duration.ofMinutes(2))
            .until(
                () -> Files.readString(folder.resolve("out")),
                out -> out.contains("\n") || !process.isAlive());
    assertThat(first).as(Files.readString(folder.resolve("err"))).startsWith("export KUBECONFIG=");
    return new RunningProxy(
        process, folder, Path.of(first.lines().findFirst().orElseThrow().split("=", 2)[1]));
  }

  public String output() throws IOException {
    return Files.readString(folder.resolve("out")) + Files.readString(folder.resolve("err"));
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
