package dev.podwright.bundles.archive;

/** Is told how much of a long job is done. */
@FunctionalInterface
public interface Progress {
  Progress NONE = (done, total) -> {};

  void update(long done, long total);
}
