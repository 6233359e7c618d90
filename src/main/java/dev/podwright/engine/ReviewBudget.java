package dev.podwright.engine;

import dev.podwright.base.json.JsonSize;
import dev.podwright.workload.MalformedWorkloadException;
import dev.podwright.workload.PodTemplate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What one review may cost. A submitter chooses how many templates and containers there are, and
 * each multiplies what the policies and the registries supply. So that work is charged here before
 * it is done. Every method throws {@link MalformedWorkloadException}, naming the limit, once that
 * is passed.
 */
public final class ReviewBudget {
  public static final int MAX_LOOKUPS = 256;

  static final int MAX_TEMPLATES = 500;
  static final int MAX_IMAGES = 2000;
  static final int MAX_ADDED_VALUES = 100_000;

  /** All that etcd stores of one object. */
  static final int MAX_ADDED_BYTES_IN_POD = 1536 << 10;

  static final int MAX_ADDED_BYTES = 16 << 20;

  /** A step is the check of one image against one policy. */
  static final int MAX_STEPS = 1_000_000;

  private static final String SMALLER = "Use fewer containers, or split the workload.";

  private final Set<Question<?>> lookups = new HashSet<>();
  private long values;
  private long bytes;
  private long bytesInPod;
  private long steps;

  ReviewBudget() {}

  static void checkSize(List<PodTemplate> pods) {
    if (pods.size() > MAX_TEMPLATES) {
      throw past("has more than " + MAX_TEMPLATES + " pod templates. Split the workload.");
    }
    long images = 0;
    for (PodTemplate pod : pods) {
      images += pod.countImages();
    }
    if (images > MAX_IMAGES) {
      throw past(
          "has more than "
              + MAX_IMAGES
              + " containers and image volumes in all. Split the workload.");
    }
  }

  void beginPod() {
    bytesInPod = 0;
  }

  /** Charges something that is about to be written into the pod. */
  public void add(JsonSize size) {
    values += size.values();
    bytes += size.bytes();
    bytesInPod += size.bytes();
    if (values > MAX_ADDED_VALUES) {
      throw tooMuchAdded(MAX_ADDED_VALUES + " values");
    }
    if (bytesInPod > MAX_ADDED_BYTES_IN_POD) {
      throw tooMuchAdded((MAX_ADDED_BYTES_IN_POD >> 10) + " KiB in one pod");
    }
    if (bytes > MAX_ADDED_BYTES) {
      throw tooMuchAdded((MAX_ADDED_BYTES >> 20) + " MiB");
    }
  }

  /** Charges work that grows with both the policies and the workload. */
  public void work(long moreSteps) {
    steps += moreSteps;
    if (steps > MAX_STEPS) {
      throw past(
          "is too large for the policies that select it: a review may take "
              + MAX_STEPS
              + " steps. "
              + SMALLER);
    }
  }

  void lookUp(Question<?> question) {
    if (lookups.add(question) && lookups.size() > MAX_LOOKUPS) {
      throw past(
          "needs more than "
              + MAX_LOOKUPS
              + " look-ups, which is the limit for one workload. Use fewer different images, or give each its digest and its container a command.");
    }
  }

  /** All that has been charged, in steps. */
  long spent() {
    return steps + values + bytes / 64;
  }

  private static MalformedWorkloadException tooMuchAdded(String limit) {
    return past(
        "needs more than "
            + limit
            + " for its defaults, hooks and images' entrypoints, which is the limit. Use fewer containers, or give them commands.");
  }

  private static MalformedWorkloadException past(String problem) {
    return new MalformedWorkloadException("spec", problem);
  }
}
