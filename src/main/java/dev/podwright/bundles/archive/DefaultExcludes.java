package dev.podwright.bundles.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What is left out of every bundle unless it is asked for by name, or, credentials aside, git
 * tracks it.
 */
final class DefaultExcludes {
  private static final IgnoreRules NEVER_SOURCE =
      IgnoreRules.of(
          List.of(".git", ".hg/", ".svn/", ".bzr/", ".jj/", "__pycache__/", ".DS_Store"));

  private static final IgnoreRules CLUTTER =
      IgnoreRules.of(
          List.of(
              ".venv/",
              "venv/",
              ".tox/",
              ".nox/",
              "node_modules/",
              ".cache/",
              ".mypy_cache/",
              ".pytest_cache/",
              ".ruff_cache/",
              ".ipynb_checkpoints/",
              "*.egg-info/",
              "*.pyc",
              "*.pyo"));

  private static final IgnoreRules CREDENTIALS =
      IgnoreRules.of(
          List.of(
              ".env",
              ".env.*",
              "!.env.example",
              "!.env.sample",
              "!.env.template",
              ".envrc",
              ".netrc",
              "_netrc",
              ".ssh",
              ".gnupg/",
              ".aws/",
              ".azure/",
              ".kube/",
              "**/.docker/config.json",
              ".git-credentials",
              ".pypirc",
              ".npmrc",
              ".pgpass",
              "id_rsa",
              "id_dsa",
              "id_ecdsa",
              "id_ed25519",
              "*.p12",
              "*.pfx",
              "*.ppk"));

  /** A key may follow its certificate chain. */
  private static final int SNIFFED_BYTES = 16_384;

  /**
   * A key on lines of its own, or in the JSON of a cloud service account. Source code that only
   * mentions the PEM header does not count.
   */
  private static final Pattern PRIVATE_KEY =
      Pattern.compile(
          "(?m)^-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY( BLOCK)?-----\\r?$|\"private_key\": ?\"-----BEGIN PRIVATE KEY-----\\\\n[A-Za-z0-9+/]{40}");

  private DefaultExcludes() {}

  /** What nobody would miss, and would crowd the list of what is left out. */
  static boolean isNeverSource(String name, boolean isFolder) {
    return NEVER_SOURCE.ignores(name, isFolder);
  }

  /** Caches, and virtual environments by any name. A Python package is neither. */
  static boolean isClutter(String name, Path path, boolean isFolder) {
    return (CLUTTER.ignores(name, isFolder)
            && !(path.endsWith("venv") && Files.exists(path.resolve("__init__.py"))))
        || (isFolder
            && (Files.exists(path.resolve("pyvenv.cfg"))
                || Files.isDirectory(path.resolve("conda-meta"))));
  }

  static boolean isNamedAsCredential(String name, boolean isFolder) {
    return CREDENTIALS.ignores(name, isFolder);
  }

  static boolean holdsPrivateKey(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      String start = new String(in.readNBytes(SNIFFED_BYTES), UTF_8);
      return start.contains("PRIVATE KEY")
          && PRIVATE_KEY.matcher(start.replace("\uFEFF", "")).find();
    }
  }
}
