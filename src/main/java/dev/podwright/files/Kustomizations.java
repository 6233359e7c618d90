package dev.podwright.files;

import dev.podwright.base.text.BadInputException;
import dev.podwright.base.yaml.SourceFile;
import java.util.Set;

/** What to say of a kustomization file, which Podwright does not apply. */
final class Kustomizations {
  private static final Set<String> ONLY_LISTING =
      Set.of("apiVersion", "kind", "metadata", "resources");

  private Kustomizations() {}

  /** Whether it may do more than list files. */
  static boolean changesItsResources(SourceFile kustomization) {
    try {
      return !kustomization.documents().stream()
          .allMatch(document -> ONLY_LISTING.containsAll(document.root().propertyNames()));
    } catch (BadInputException e) {
      return true;
    }
  }

  /** {@code flag} is the one that named the file or its folder. */
  static String notApplied(SourceFile kustomization, String flag) {
    return kustomization.name()
        + ": is not applied, so its images, patches and other changes are left out. To include them, pipe `kubectl kustomize FOLDER` into `"
        + flag
        + " -`.";
  }
}
