package dev.podwright.cluster;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The Helm flags, on top of the cluster's own values, that a test of an {@link OnInstallation}
 * class starts with. Without it there are none. The chart is upgraded before a test only if it was
 * last installed with other flags, so tests with the same flags share one installation.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@interface Installed {
  /** For a test that begins with an installation of its own, and so can start from any. */
  String BY_THE_TEST = "by the test";

  String[] value();
}
