package dev.podwright.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podwright.image.ImageReference;
import dev.podwright.support.Damage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** containerd reads the names in an image archive with the parser that it uses for pods' images. */
class ContainerdIT extends InNamespace {
  @Test
  void generatedNamesAreReadAsContainerdReadsThem() throws IOException {
    cluster.requireTestbed();
    var random = new Random(1);
    // The testbed's containerd is older than IPv6 hosts, and than dotless hosts in upper case.
    List<String> names =
        Stream.generate(() -> Damage.imageName(random))
            .filter(
                name ->
                    !name.isEmpty()
                        && !name.contains("[")
                        && !name.matches("[^/.:]*[A-Z][^/.:]*/.*"))
            .distinct()
            .limit(Integer.getInteger("fuzz.rounds", TestCluster.LONG ? 1000 : 100))
            .toList();
    Path folder =
        Storage.tree(
                "config",
                "{\"os\":\"linux\",\"architecture\":\"amd64\",\"rootfs\":{\"type\":\"layers\"}}",
                "names",
                String.join("\n", names) + "\n")
            .toAbsolutePath();
    List<String> theirs =
        cluster
            .inside(
                "--node",
                "node-1",
                "bash",
                "-c",
                """
        cd "$1"
        while IFS= read -r name; do
          printf '[{"Config": "config", "RepoTags": ["%s"], "Layers": []}]' "$name" >manifest.json
          read -r line < <(tar -c config manifest.json | ctr -n "$2" images import --no-unpack - 2>&1 >/dev/null; ctr -n "$2" images ls -q)
          [[ $line == ctr:* ]] && echo refused || { echo "$line"; ctr -n "$2" images rm "$line" >/dev/null; }
        done <names
        """,
                "-",
                folder.toString(),
                namespace)
            .ok()
            .lines()
            .toList();
    assertThat(theirs)
        .hasSameSizeAs(names)
        .filteredOn("refused"::equals)
        .hasSizeBetween(names.size() / 5, names.size() * 4 / 5);
    assertThat(
            IntStream.range(0, names.size())
                .filter(
                    i -> {
                      String[] parts = theirs.get(i).split("/", 2);
                      // Podwright also knows a registry's other spellings, so that none slips past
                      // a rule.
                      String host = ImageReference.canonicalRegistry(parts[0]);
                      String expected =
                          parts.length < 2
                              ? "refused"
                              : host
                                  + "/"
                                  + (host.equals("docker.io") && !parts[1].contains("/")
                                      ? "library/"
                                      : "")
                                  + parts[1];
                      return !ImageReference.tryParse(names.get(i))
                          .map(image -> image.canonical().toString())
                          .orElse("refused")
                          .equals(expected);
                    })
                .mapToObj(i -> names.get(i) + " -> " + theirs.get(i)))
        .isEmpty();
  }
}
