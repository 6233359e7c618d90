package dev.podwright.nodes.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The shipped check's script, against stand-ins that print what NVIDIA's programs print. */
class NcclCheckTest {
  @TempDir Path bin;

  private Shell.Result run(int gpus, String benchmark) throws IOException {
    JsonNode container =
        SourceFile.read(Path.of("policies/node-health/nccl-bandwidth.yaml"))
            .objects()
            .get(0)
            .root()
            .at("/spec/check/template/spec/containers/0");
    for (var program :
        Map.of("nvidia-smi", "seq " + gpus + " | sed 's/^/GPU /'", "all_reduce_perf", benchmark)
            .entrySet()) {
      Files.setPosixFilePermissions(
          Files.writeString(bin.resolve(program.getKey()), "#!/bin/sh\n" + program.getValue()),
          PosixFilePermissions.fromString("rwx------"));
    }
    var builder = new ProcessBuilder(Json.strings(container.get("command")));
    container
        .get("env")
        .forEach(
            variable ->
                builder
                    .environment()
                    .put(Json.text(variable, "name"), Json.text(variable, "value")));
    builder.environment().put("PATH", bin + ":" + System.getenv("PATH"));
    return Shell.run(builder, "");
  }

  @Test
  void passesOnlyWithEveryGpuAndEnoughBandwidth() throws IOException {
    String fast = "echo '# Avg bus bandwidth    : 231.5 '";
    assertThat(run(8, fast).ok()).contains("231.5 GB/s");
    assertThat(
            List.of(
                run(7, fast),
                run(8, fast + "; exit 1"),
                run(8, "echo '# Avg bus bandwidth    : 99.9 '"),
                run(8, "true")))
        .allMatch(result -> result.status() != 0);
  }
}
