package dev.podwright.cluster;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.ExcludeTags;
import org.junit.platform.suite.api.IncludeClassNamePatterns;
import org.junit.platform.suite.api.IncludeTags;
import org.junit.platform.suite.api.SelectClasses;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** The tests on the testbed. They run with -Dtestbed. */
@Suite(failIfNoTests = false) // -Dgroups may leave it none.
@SelectClasses({WithTestbedSuite.OneAtATime.class, WithTestbedSuite.SideBySide.class})
class WithTestbedSuite {
  static final String POOL = "junit.jupiter.execution.parallel.config.fixed.";
  static final String TAG = "testbed";

  /**
   * The tests that change the installation. They mostly wait, so they go first, while the other
   * suites use the CPU. By their {@code @Order}, they need few upgrades.
   */
  @Suite(failIfNoTests = false)
  @SelectPackages("dev.podwright")
  @IncludeClassNamePatterns(".*IT")
  @IncludeTags(OnInstallation.TAG)
  @ExcludeTags(OnControlPlane.TAG)
  static class OneAtATime {}

  /** The tests that share one installation. By their {@code @Order}, the longest start first. */
  @Suite(failIfNoTests = false)
  @SelectPackages("dev.podwright")
  @IncludeClassNamePatterns(".*IT")
  @IncludeTags(TAG)
  @ExcludeTags({OnControlPlane.TAG, OnInstallation.TAG})
  // Most of a test's time is spent waiting for pods.
  @ConfigurationParameter(key = POOL + "parallelism", value = "6")
  @ConfigurationParameter(key = POOL + "max-pool-size", value = "6")
  static class SideBySide {}
}
