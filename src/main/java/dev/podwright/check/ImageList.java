package dev.podwright.check;

import dev.podwright.base.text.Text;
import dev.podwright.console.Terminal;
import dev.podwright.engine.Decision;
import dev.podwright.engine.ImageToCopy;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;

/** {@code check -o images}: a {@code SOURCE TARGET} line for each image, for a copy loop. */
public final class ImageList {
  /** In place of a target, for an image that no copy would get admitted. */
  private static final String NOWHERE = "-";

  private final Set<String> lines = new TreeSet<>();
  private final Set<String> unchecked = new HashSet<>();
  private final Set<String> withoutTarget = new HashSet<>();

  void add(Decision decision) {
    for (ImageToCopy image : decision.imagesToCopy()) {
      String line = image.source() + " " + image.target().orElse(NOWHERE);
      lines.add(line);
      if (image.target().isEmpty()) {
        withoutTarget.add(line);
      } else if (!image.checked()) {
        unchecked.add(line);
      }
    }
  }

  void print(Terminal terminal) {
    lines.forEach(terminal::print);
    if (!unchecked.isEmpty()) {
      terminal.warn(
          "for "
              + Text.count(unchecked.size(), "image", "images")
              + ", it is not known whether the mirror has a copy already. Give --lookup, and credentials in --registries.");
    }
    if (!withoutTarget.isEmpty()) {
      terminal.warn(
          "the target is %s for %s, which no copy would get admitted. Add a rewrite rule, or run without -o images to see why."
              .formatted(
                  NOWHERE, Text.count(withoutTarget.size(), "refused image", "refused images")));
    }
  }
}
