package dev.podwright.base.text;

import java.util.Collection;
import java.util.stream.IntStream;

/** Names in which {@code *} stands for any run of characters. */
public final class Globs {
  private Globs() {}

  public static boolean anyMatches(Collection<String> globs, String name) {
    for (String glob : globs) {
      if (matches(glob, name)) {
        return true;
      }
    }
    return false;
  }

  /** Matches without backtracking, so no pattern can make it slow. */
  public static boolean matches(String glob, String name) {
    if (glob.indexOf('*') < 0) {
      return glob.equals(name);
    }
    if (glob.equals("*")) {
      return true;
    }
    String[] parts = glob.split("\\*", -1);
    if (!name.startsWith(parts[0])) {
      return false;
    }
    int position = parts[0].length();
    for (int i = 1; i < parts.length - 1; i++) {
      int found = name.indexOf(parts[i], position);
      if (found < 0) {
        return false;
      }
      position = found + parts[i].length();
    }
    String last = parts[parts.length - 1];
    return name.length() - position >= last.length() && name.endsWith(last);
  }

  /** For host names: a {@code *} stays within one label, and never covers a port. */
  public static boolean matchesHost(String glob, String host) {
    if (glob.indexOf('*') < 0) {
      return glob.equals(host);
    }
    String[] globLabels = glob.split("(?=[.:])", -1);
    String[] labels = host.split("(?=[.:])", -1);
    return globLabels.length == labels.length
        && IntStream.range(0, labels.length).allMatch(i -> matches(globLabels[i], labels[i]));
  }
}
