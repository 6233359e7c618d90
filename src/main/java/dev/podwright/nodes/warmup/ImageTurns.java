package dev.podwright.nodes.warmup;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The order in which waiting jobs' images get their turn. */
final class ImageTurns {
  /** One image, with the oldest job that waits for it, and what all of those jobs need. */
  record Wanted(String image, WaitingJob oldest, List<WaitingJob.Need> needs) {}

  private ImageTurns() {}

  /**
   * Each namespace's images are in the order of its jobs' age. The namespaces give one image each
   * in turn, beginning with the one that has the oldest job.
   */
  static List<Wanted> of(List<WaitingJob> oldestFirst, String warmup) {
    Map<String, Wanted> byImage = new HashMap<>();
    Map<String, Set<String>> byNamespace = new LinkedHashMap<>();
    for (WaitingJob job : oldestFirst) {
      for (WaitingJob.Need need : job.needs()) {
        if (need.warmups().contains(warmup)) {
          byImage
              .computeIfAbsent(need.image(), image -> new Wanted(image, job, new ArrayList<>()))
              .needs()
              .add(need);
          byNamespace
              .computeIfAbsent(job.namespace(), name -> new LinkedHashSet<>())
              .add(need.image());
        }
      }
    }
    Deque<Iterator<String>> namespaces = new ArrayDeque<>();
    byNamespace.values().forEach(images -> namespaces.add(images.iterator()));
    List<Wanted> turns = new ArrayList<>();
    while (!namespaces.isEmpty()) {
      Iterator<String> images = namespaces.pop();
      Wanted next = null;
      while (next == null && images.hasNext()) {
        next = byImage.remove(images.next());
      }
      if (next != null) {
        turns.add(next);
        namespaces.add(images);
      }
    }
    return turns;
  }
}
