package dev.podwright.workload;

import java.util.ArrayDeque;
import java.util.Deque;

/** Paths inside a container. */
public final class ContainerPaths {
  private ContainerPaths() {}

  /**
   * The path as the runtime resolves it, links aside: absolute, with no empty, "." or ".." segment.
   */
  public static String clean(String path) {
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : path.split("/", -1)) {
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.isEmpty() && !segment.equals(".")) {
        segments.addLast(segment);
      }
    }
    return "/" + String.join("/", segments);
  }
}
