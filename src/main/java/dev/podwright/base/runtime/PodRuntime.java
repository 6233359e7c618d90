package dev.podwright.base.runtime;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;

/** The threads of a program in a pod. */
public final class PodRuntime {
  private PodRuntime() {}

  /** One small event loop, which writes nothing to the read-only file system. */
  public static Vertx vertx() {
    var files =
        new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setMaxEventLoopExecuteTime(Long.MAX_VALUE)
            .setFileSystemOptions(files));
  }
}
