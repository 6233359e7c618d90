package dev.podwright.base.runtime;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/** The threads of a program in a pod. */
public final class PodRuntime {
  private PodRuntime() {}

  /** One small event loop. */
  public static Vertx vertx() {
    return Vertx.vertx(
        options().setEventLoopPoolSize(1).setMaxEventLoopExecuteTime(Long.MAX_VALUE));
  }

  /** No cache folder is written, since the image's file system is read-only. */
  public static VertxOptions options() {
    var files =
        new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    return new VertxOptions().setFileSystemOptions(files);
  }
}
