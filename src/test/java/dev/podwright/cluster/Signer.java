package dev.podwright.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podwright.base.json.Json;
import dev.podwright.base.yaml.SourceFile;
import dev.podwright.signature.Envelope;
import dev.podwright.signature.SignedImage;
import dev.podwright.support.Needs;
import dev.podwright.support.NotationSigner;
import dev.podwright.support.OciArtifact;
import dev.podwright.support.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Signs a cluster's test images: with real cosign and a new key in {@code folder}, and in
 * Notation's form.
 */
record Signer(TestCluster cluster, Path folder) {
  Signer {
    cosign(cluster, folder, 3, "generate-key-pair");
  }

  private static void cosign(TestCluster cluster, Path folder, int version, String... arguments) {
    run(
        cluster,
        folder,
        Stream.concat(Stream.of(Needs.program("cosign" + version)), Stream.of(arguments)).toList());
  }

  /** It can reach the test registry and nothing else. */
  private static void run(TestCluster cluster, Path folder, List<String> command) {
    var builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(cluster.environment);
    builder
        .environment()
        .putAll(
            Map.of(
                "COSIGN_PASSWORD",
                "x",
                "HOME",
                folder.toString(),
                "HTTPS_PROXY",
                "http://127.0.0.1:1",
                "NO_PROXY",
                cluster.pushRegistry()));
    Shell.build(builder).ok();
  }

  /** An entry of {@code verify} that trusts its key and {@link NotationSigner#likeMcr()}. */
  String verifying(String images) {
    return "verify: [{images: ['%s'], cosign: {publicKeys: %s}, notation: %s}]"
        .formatted(
            images,
            Json.array(List.of(SourceFile.read(folder.resolve("cosign.pub")).text())),
            NotationSigner.mcrTrust());
  }

  /** Version 2 writes a .sig tag, and version 3 attaches a bundle. */
  void cosign(int version, String name) {
    String image = repository(name) + "@" + new Images(cluster).digest(name);
    if (version == 2) {
      cosign(cluster, folder, 2, "sign", "-y", "--key=cosign.key", "--tlog-upload=false", image);
      return;
    }
    // These two name no service, so that cosign asks none.
    cosign(cluster, folder, 3, "trusted-root", "create", "--out=root.json");
    cosign(cluster, folder, 3, "signing-config", "create", "--out=config.json");
    cosign(
        cluster,
        folder,
        3,
        "sign",
        "-y",
        "--key=cosign.key",
        "--signing-config=config.json",
        "--trusted-root=root.json",
        image);
  }

  void signLikeMcr(String name) throws IOException {
    byte[] manifest = crane("manifest", repository(name) + ":1").getBytes(UTF_8);
    var image =
        new SignedImage(
            OciArtifact.digest(manifest),
            Json.text(Json.MAPPER.readTree(manifest), "mediaType"),
            manifest.length);
    OciArtifact signature =
        OciArtifact.of(NotationSigner.likeMcr().sign(Envelope.Format.NOTATION_COSE, image), image);
    Path layout = Files.createTempDirectory(folder, "layout");
    Files.createDirectories(layout.resolve("blobs/sha256"));
    for (byte[] blob :
        List.of(
            signature.blob(),
            signature.manifest().getBytes(UTF_8),
            OciArtifact.EMPTY_CONFIG.getBytes(UTF_8))) {
      Files.write(layout.resolve("blobs/" + OciArtifact.digest(blob).replace(':', '/')), blob);
    }
    Files.writeString(layout.resolve("index.json"), OciArtifact.index(List.of(signature.listed())));
    // crane lists a manifest that has a subject under the fallback tag.
    crane(
        "push",
        layout.toString(),
        repository(name) + "@" + Json.text(signature.listed(), "digest"));
  }

  /** Without the signatures. */
  void copy(String from, String to) {
    crane("copy", repository(from) + ":1", repository(to) + ":1");
  }

  private String repository(String name) {
    return cluster.pushRegistry() + Images.path(name).replace(":1", "");
  }

  private String crane(String... arguments) {
    return cluster.tool("crane", "", List.of(arguments)).ok();
  }
}
