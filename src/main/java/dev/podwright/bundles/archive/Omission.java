package dev.podwright.bundles.archive;

/** Why something is not in a bundle, and how to get it in. */
enum Omission {
  CREDENTIAL("credentials", "To pack one, name it in .podwrightignore after a '!'."),
  LINK(
      "links and special files",
      "A link is packed only if it leads to a packed file. Otherwise, copy in what it leads to."),
  MISSING(
      "what git tracks but the folder lacks",
      "If you did not delete it, check it out; for a submodule, run: git submodule update --init"),
  IGNORED(
      "what .gitignore lists",
      "To pack one, add it to git, or name it in .podwrightignore after a '!'."),
  CLUTTER("caches and installed packages", IGNORED.remedy),
  EXCLUDED("what .podwrightignore or --exclude lists", "");

  private final String what;
  private final String remedy;

  Omission(String what, String remedy) {
    this.what = what;
    this.remedy = remedy;
  }

  String describe(LeftOut names) {
    return ("Left out " + what + ": " + names.describe() + ". " + remedy).strip();
  }
}
